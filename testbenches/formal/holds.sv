// `ok` is low when a channel that was stalled has dropped its valid or changed its payload.
module holds #(parameter BITS = 1) (
  input aclk, aresetn, valid, ready,
  input [BITS-1:0] payload,
  output ok
);
  reg stalled = 0;
  reg [BITS-1:0] offered;
  always @(posedge aclk) begin
    stalled <= aresetn && valid && !ready;
    offered <= payload;
  end
  assign ok = !stalled || (valid && payload == offered);
endmodule
