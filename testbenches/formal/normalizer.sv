// Each belief is exactly floor((2^BITS - 1) * max(score, 0) / total), for all scores.
//
// divider.sv proves the division. This proves the rest: the divider is given that numerator and
// that total for each class, within its range, and its answers become the beliefs, in order.

// Stands in for the divider: it answers anything, after the divider's latency.
module `DIVIDER (
  input aclk, aresetn, valid_i,
  input [`DIVISOR_BITS+`BELIEF_BITS-1:0] dividend_i,
  input [`DIVISOR_BITS-1:0] divisor_i,
  output quotient_valid_o,
  output [`BELIEF_BITS-1:0] quotient_o
);
  reg [`BELIEF_BITS-1:0] valid;
  always @(posedge aclk) valid <= aresetn ? valid << 1 | valid_i : 0;
  assign quotient_valid_o = valid[`BELIEF_BITS-1];
  assign quotient_o = $anyseq;
endmodule

module normalizer (
  input aclk,
  input aresetn,
  input any_valid, result_ready_i,
  input [`CLASSES*`SCORE_BITS-1:0] any_scores,
  input [`TAG_BITS-1:0] any_tag
);
  localparam BITS = `BELIEF_BITS, D = `DIVISOR_BITS;
  // When the first class enters the divider, and when it leaves.
  localparam ASKED = `LATENCY - `CLASSES - BITS, ANSWERED = `LATENCY - `CLASSES;

  wire [`CLASSES*`SCORE_BITS-1:0] scores_values_i;
  wire [`TAG_BITS-1:0] scores_tag_i, result_tag_o;
  wire scores_valid_i, scores_ready_o, result_valid_o, result_empty_o, busy_o;
  wire [`CLASSES*BITS-1:0] result_beliefs_o;
  `BLOCK block (.*);
  (* hierconn *) wire \block.u_divider.valid_i ;
  (* hierconn *) wire [D+BITS-1:0] \block.u_divider.dividend_i ;
  (* hierconn *) wire [D-1:0] \block.u_divider.divisor_i ;
  (* hierconn *) wire [BITS-1:0] \block.u_divider.quotient_o ;

  reg started = 0;
  always @(posedge aclk) started <= 1;
  always @* if (!started) assume (!aresetn);

  // Cycles since the block saw the scores; 0 while it has none.
  reg [$clog2(`LATENCY + 1)-1:0] age;
  reg [`CLASSES*`SCORE_BITS-1:0] scores;
  reg [`TAG_BITS-1:0] tag;
  always @(posedge aclk) begin
    if (age == 0) {scores, tag} <= {scores_values_i, scores_tag_i};
    if (!aresetn) age <= 0;
    else if (age == `LATENCY) age <= result_ready_i ? 0 : age;
    else age <= age + (age != 0 || scores_valid_i);
  end

  // Scores hold still until they are taken, and are otherwise free.
  localparam TAKEN = ASKED + `CLASSES - 2;
  assign {scores_valid_i, scores_values_i, scores_tag_i} =
      age != 0 && age <= TAKEN ? {1'b1, scores, tag} : {any_valid, any_scores, any_tag};

  // One bit wider than the block's total, which would show an overflow.
  wire [D:0] sums[0:`CLASSES];
  wire [D:0] total = sums[`CLASSES];
  assign sums[0] = 0;

  for (genvar c = 0; c < `CLASSES; c = c + 1) begin : g_class
    wire [`SCORE_BITS-1:0] score = scores[c*`SCORE_BITS+:`SCORE_BITS];
    wire [D+BITS-1:0] share = score[`SCORE_BITS-1] ? 0 : score;
    assign sums[c+1] = sums[c] + share;

    reg [BITS-1:0] answer;
    always @(posedge aclk) if (age == ANSWERED + c) answer <= \block.u_divider.quotient_o ;
    always @* if (started) begin
      if (age == ASKED + c) begin
        assert (\block.u_divider.dividend_i == (share << BITS) - share);
        assert (\block.u_divider.dividend_i >> BITS < \block.u_divider.divisor_i );
      end
      // An answer enters at the top, and has moved down to its class when the result is offered.
      if (age > ANSWERED + c) assert (result_beliefs_o[(c+`LATENCY-age)*BITS+:BITS] == answer);
      cover (result_valid_o && share == total && total != 0);
    end
  end

  always @* if (started) begin
    assert (age <= `LATENCY && busy_o == (age != 0) && result_valid_o == (age == `LATENCY));
    assert (scores_ready_o == (age == TAKEN));
    assert (\block.u_divider.valid_i == (age >= ASKED && age < ASKED + `CLASSES));
    if (age >= ASKED) begin
      assert (\block.u_divider.divisor_i == (total == 0 ? 1 : total));
      assert (result_empty_o == (total == 0) && result_tag_o == tag);
    end
    cover (result_valid_o && result_empty_o && scores != 0);
  end

  // What makes the induction close: the block's counters follow from the age.
  (* hierconn *) wire [2:0] \block.state_q ;
  (* hierconn *) wire [$clog2(`CLASSES)-1:0] \block.lane_q , \block.arrivals_q ;
  (* hierconn *) wire [BITS-1:0] \block.u_divider.valid ;
  wire [2:0] state = (age > 0) + (age >= ASKED - 1) + (age > TAKEN) + (age == `LATENCY);
  wire [BITS+`LATENCY-1:0] in_flight = {`CLASSES{1'b1}} << age;
  always @* if (started) begin
    assert (\block.state_q == state);
    assert (\block.lane_q == (state == 2 ? age + 1 - ASKED : 0));
    assert (\block.arrivals_q == (age > ANSWERED && age < `LATENCY ? age - ANSWERED : 0));
    assert (\block.u_divider.valid == in_flight[ASKED+`CLASSES+:BITS]);
  end
endmodule
