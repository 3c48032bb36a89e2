// What four_state.v does with a cla core. Its pool stays unknown past the segments in use.

localparam STEP_BEATS = `STEP_PACKET_BYTES / `INPUT_BEAT_BYTES, STEPS = 40;

// A step that learns. Its fields repeat with `element`, and it may have a label, a gap or a reset.
task step(input integer element);
  reg [8*`STEP_PACKET_BYTES-1:0] words;
  integer pattern;
  pattern = element;
  for (int at = 0; at < `STEP_PACKET_BYTES; at = at + 1) words[8*at+:8] = $random(pattern);
  words[15:0] = `STEP_LEARN_MASK | `STEP_LABELLED_MASK;
  if ($random(seed) % 16 == 0) words[15:0] = words[15:0] | `STEP_RESET_MASK;
  words[16*`STEP_LABEL_AT+:16] = element;
  words[16*`STEP_MISSING_AT+:16] = $random(seed) & $random(seed) & $random(seed);
  for (int at = 0; at < STEP_BEATS; at = at + 1) beat(words[IN_BITS*at+:IN_BITS], at == STEP_BEATS - 1);
  questions = questions + 1;
endtask

// The core refuses any word past a table's end.
task fill(input integer id, input [31:0] word);
  write(`REG_STATE_TABLE, id);
  while (!refused) write(`REG_STATE_DATA, word);
endtask

// Five segments leave the last word of a banked pool partly unknown.
task load;
  settle;
  fill(`TABLE_LAYER0_POOL, 5);
  fill(`TABLE_LAYER0_OWNERS, 1);
  fill(`TABLE_LAYER0_USES, 1);
  fill(`TABLE_LAYER0_SOURCES, 1);
  fill(`TABLE_LAYER0_DISTAL, 32'h9f7a);
endtask

task exercise;
  enter(`PHASE_RUN);
  noise(1);
  noise(STEP_BEATS + 1);
  questions = questions + 2;
  step(0);
  enter(`PHASE_IDLE);
  read_everything;
  enter(`PHASE_RUN);
  for (int n = 0; n < STEPS; n = n + 1) step(n < STEPS / 2 ? n % 3 : n);
  enter(`PHASE_IDLE);
  read_everything;
  read(`REG_STATUS);
  if (!(data & `STATUS_POOL_FULL_MASK)) $fatal(1, "the pool did not fill");
endtask
