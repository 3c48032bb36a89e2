// The control FSM cannot get stuck.
//
// The fairness is that each partner answers in the end: the datapath drains, and the grouping and
// the PCG finish once started. They may take any time, so the bound counts the cycles in which the
// FSM holds the core while no partner owes it anything. A lost pulse or a dead state makes that
// count grow for ever.

module control (
  input aclk,
  input aresetn,
  input access_write_i, command_phase_valid_i,
  input [31:0] access_wdata_i,
  input datapath_busy_i, grouping_done_i, pcg_done_i
);
  localparam MOST_OWN_CYCLES = 4;

  wire refused, grouping_start, pcg_start, hold, busy, done;
  wire [31:0] phase;
  `BLOCK fsm (
    .aclk, .aresetn, .access_write_i, .access_wdata_i, .command_phase_valid_i,
    .datapath_busy_i, .grouping_done_i, .pcg_done_i,
    .command_phase_error_o(refused), .command_phase_rdata_o(phase),
    .grouping_start_o(grouping_start), .pcg_start_o(pcg_start),
    .mode_hold_o(hold), .status_busy_o(busy), .events_done_o(done)
  );

  reg started = 0;
  always @(posedge aclk) started <= 1;
  always @* if (!started) assume (!aresetn);

  wire asked = command_phase_valid_i && access_write_i;
  wire accepted = asked && !refused;
  wire [7:0] code = access_wdata_i >> `PHASE_CODE_SHIFT;
  wire [23:0] epoch = access_wdata_i >> `PHASE_EPOCH_SHIFT;
  wire lawful = code == `PHASE_LEARN_TOP ? epoch < `EPOCHS : code < `PHASE_LEARN_TOP && epoch == 0;

  // One request can be under way while the next waits.
  reg [1:0] unfinished;
  reg [31:0] wanted;
  reg grouping, weighing;
  reg [2:0] own_cycles;
  wire owed = grouping || weighing || (datapath_busy_i && unfinished != 0);

  always @(posedge aclk) begin
    unfinished <= unfinished + accepted - done;
    if (accepted) wanted <= code == `PHASE_CLEAR || code == `PHASE_GROUP ? `PHASE_IDLE : access_wdata_i;
    grouping <= (grouping || grouping_start) && !grouping_done_i;
    weighing <= (weighing || pcg_start) && !pcg_done_i;
    own_cycles <= done ? 0 : own_cycles + (hold && !owed);
    if (!aresetn) begin
      {unfinished, grouping, weighing, own_cycles} <= 0;
      wanted <= `PHASE_IDLE;
    end
  end

  always @* if (started) begin
    // A partner finishes only what was started. With no columns, that takes it no time.
    if (grouping_done_i) assume (grouping || grouping_start);
    if (pcg_done_i) assume (weighing || pcg_start);

    assert (own_cycles <= MOST_OWN_CYCLES);
    // Each accepted request ends in one done event, which frees the core in the phase asked for.
    assert (unfinished <= 2 && hold == (unfinished != 0));
    if (done) assert (unfinished != 0);
    if (!hold) assert (phase == wanted && busy == datapath_busy_i && !grouping && !weighing);
    if (asked && !hold) assert (refused == !lawful);
    if (asked && !lawful) assert (refused);

    cover (!hold && phase == (`PHASE_LEARN_TOP | (`EPOCHS - 1) << `PHASE_EPOCH_SHIFT));
    cover (done && weighing && unfinished == 2);
    cover (grouping_start && grouping_done_i);
    cover (asked && lawful && refused);
    // The bound is tight.
    cover (own_cycles == MOST_OWN_CYCLES);
  end
endmodule
