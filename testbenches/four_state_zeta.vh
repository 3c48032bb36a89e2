// What four_state.v does with a zeta core. Once it is loaded, pixels that were never written meet
// real columns.

localparam IMAGE_BEATS = `IMAGE_PACKET_BYTES / `INPUT_BEAT_BYTES, NO_LABEL = -1;

task packet(input integer label, input integer beats);
  if (label == NO_LABEL) questions = questions + 1;
  else beat(label, 0);
  noise(beats);
endtask

task classify;
  enter(`PHASE_INFER);
  packet(NO_LABEL, 1);
  packet(NO_LABEL, IMAGE_BEATS);
  packet(NO_LABEL, IMAGE_BEATS + 1);
  packet(NO_LABEL, IMAGE_BEATS);
  enter(`PHASE_IDLE);
endtask

task learn(input integer phase, input integer examples);
  enter(phase);
  packet(0, 1);
  for (int n = 0; n < examples; n = n + 1) packet(n % `CLASSES, IMAGE_BEATS);
endtask

// The core refuses a number that is out of range, and any word past a table's end. So each
// count becomes 5, which leaves the last word of a banked memory partly unknown.
task load;
  for (int id = 0; id < `TABLES; id = id + 1) begin
    write(`REG_STATE_TABLE, id);
    while (!refused) begin
      write(`REG_STATE_DATA, $random(seed));
      if (refused) write(`REG_STATE_DATA, 5);
      if (refused) write(`REG_STATE_DATA, 1);
    end
    settle;
  end
endtask

task exercise;
  classify;
  read_everything;
  learn(`PHASE_LEARN_COLUMNS, 1);
  learn(`PHASE_LEARN_TAM, 1);
  enter(`PHASE_GROUP);
  learn(`PHASE_LEARN_TOP, 5);
  classify;
  read_everything;
  read(`REG_STATUS);
  if (!(data & `STATUS_TRAINED_MASK)) $fatal(1, "the core learned nothing");
endtask
