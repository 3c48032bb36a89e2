// The quotient is exactly floor(dividend / divisor), whenever that fits its width.
//
// That is 0 <= dividend - quotient * divisor < divisor. A solver cannot reason about a wide
// product, so it is written out as long multiplication: each stage takes off one quotient bit's
// share, and the induction ties what is left to the divider's registers.

module divider (
  input aclk,
  input aresetn,
  input valid_i,
  input [`DIVISOR_BITS+`BELIEF_BITS-1:0] dividend_i,
  input [`DIVISOR_BITS-1:0] divisor_i
);
  localparam D = `DIVISOR_BITS, Q = `BELIEF_BITS;

  wire quotient_valid_o;
  wire [Q-1:0] quotient_o;
  `BLOCK block (.*);

  reg started = 0;
  always @(posedge aclk) started <= 1;
  always @* if (!started) assume (!aresetn);
  always @* if (valid_i) assume (dividend_i >> Q < divisor_i);

  // The divider's registers, by stage. Their names hold a number, so test_formal.py lists them.
  wire [D-1:0] remainder_q[1:Q], divisor_q[1:Q];
  wire [Q-1:0] digits_q[1:Q];
  wire valid_q[1:Q];
  `include "stages.vh"

  // After stage k: the top k bits of the quotient, and the dividend less their product, with a
  // sign bit on top.
  wire valid[0:Q];
  wire [D-1:0] divisor[0:Q];
  wire [Q-1:0] quotient[0:Q];
  wire [D+Q:0] rest[0:Q];
  assign {valid[0], divisor[0], quotient[0], rest[0]} =
      {valid_i, divisor_i, {Q{1'b0}}, 1'b0, dividend_i};

  for (genvar k = 1; k <= Q; k = k + 1) begin : g_stage
    reg was_valid;
    reg [D-1:0] old_divisor;
    reg [Q-1:0] old_quotient;
    reg [D+Q:0] old_rest;
    always @(posedge aclk) begin
      was_valid <= aresetn && valid[k-1];
      {old_divisor, old_quotient, old_rest} <= {divisor[k-1], quotient[k-1], rest[k-1]};
    end
    wire digit = digits_q[k][0];
    assign {valid[k], divisor[k]} = {was_valid, old_divisor};
    assign quotient[k] = old_quotient << 1 | digit;
    assign rest[k] = old_rest - (digit ? old_divisor << Q - k : 0);

    wire [Q-1:0] digits = rest[k] << k | quotient[k];
    always @* if (started) assert (valid_q[k] == valid[k]);
    if (k < Q) begin : g_invariant
      always @* if (started && valid[k]) begin
        assert (rest[k] >> Q - k == remainder_q[k] && remainder_q[k] < divisor[k]);
        assert (divisor_q[k] == divisor[k] && digits_q[k] == digits && quotient[k] >> k == 0);
      end
    end
  end

  always @* if (started) begin
    assert (quotient_valid_o == valid[Q]);
    if (quotient_valid_o) assert (quotient_o == quotient[Q] && rest[Q] < divisor[Q]);

    cover (quotient_valid_o && &quotient_o && &divisor[Q]);
    cover (quotient_valid_o && quotient_o == 5 && divisor[Q] == 3 && rest[Q] == 2);
  end
endmodule
