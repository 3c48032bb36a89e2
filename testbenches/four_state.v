// Runs a core from unknown registers and memories, and fails if an X or Z reaches a handshake
// output, irq, or the payload of a valid output. The host drives X on every idle payload.
//
// The macros are the numbers of the generated C header, and FAMILY is the file with the tasks
// `load` and `exercise`. With +loaded, the host writes a learned state before the first packet.

module four_state;
  localparam IN_BITS = 8 * `INPUT_BEAT_BYTES, OUT_BITS = 8 * `OUTPUT_BEAT_BYTES;
  localparam MOST_CYCLES = 200000;

  reg aclk = 0, aresetn = 0;
  reg s_axis_tvalid = 0, s_axis_tlast, m_axis_tready = 0;
  reg [IN_BITS-1:0] s_axis_tdata;
  reg s_axil_awvalid = 0, s_axil_wvalid = 0, s_axil_arvalid = 0;
  reg s_axil_bready = 1, s_axil_rready = 1;
  reg [7:0] s_axil_awaddr, s_axil_araddr;
  reg [31:0] s_axil_wdata;
  reg [3:0] s_axil_wstrb;
  wire s_axis_tready, m_axis_tvalid, m_axis_tlast, irq;
  wire [OUT_BITS-1:0] m_axis_tdata;
  wire s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
  wire [1:0] s_axil_bresp, s_axil_rresp;
  wire [31:0] s_axil_rdata;
  `CORE core (.*);

  always #5 aclk = !aclk;

  integer seed = 1, cycles = 0, questions = 0, results = 0, state_words = 0;

  // The monitor. One clock edge in reset must be enough.
  always @(posedge aclk) begin
    if (cycles > 0) begin
      if (^{s_axis_tready, m_axis_tvalid, s_axil_awready, s_axil_wready, s_axil_bvalid,
            s_axil_arready, s_axil_rvalid, irq} === 1'bx)
        $fatal(1, "UNKNOWN: a handshake or irq");
      if (m_axis_tvalid && ^{m_axis_tlast, m_axis_tdata} === 1'bx) $fatal(1, "UNKNOWN: a result");
      if (s_axil_bvalid && ^s_axil_bresp === 1'bx) $fatal(1, "UNKNOWN: a write response");
      if (s_axil_rvalid && ^{s_axil_rresp, s_axil_rdata} === 1'bx) $fatal(1, "UNKNOWN: read data");
    end
    if (cycles == MOST_CYCLES) $fatal(1, "the core hangs");
    if (m_axis_tvalid && m_axis_tready && m_axis_tlast) results = results + 1;
    m_axis_tready <= $random(seed);
    cycles = cycles + 1;
  end

  // Each task starts and ends at a rising edge.
  reg refused;
  task write(input [7:0] address, input [31:0] value);
    {s_axil_awvalid, s_axil_wvalid} <= 2'b11;
    {s_axil_awaddr, s_axil_wdata, s_axil_wstrb} <= {address, value, 4'hf};
    do @(posedge aclk); while (!(s_axil_awready && s_axil_wready));
    {s_axil_awvalid, s_axil_wvalid} <= 2'b00;
    {s_axil_awaddr, s_axil_wdata, s_axil_wstrb} <= 'x;
    do @(posedge aclk); while (!s_axil_bvalid);
    refused = s_axil_bresp != 0;
  endtask

  reg [31:0] data;
  task read(input [7:0] address);
    {s_axil_arvalid, s_axil_araddr} <= {1'b1, address};
    do @(posedge aclk); while (!s_axil_arready);
    {s_axil_arvalid, s_axil_araddr} <= {1'b0, 8'hx};
    do @(posedge aclk); while (!s_axil_rvalid);
    {refused, data} = {s_axil_rresp != 0, s_axil_rdata};
  endtask

  task settle;
    do read(`REG_STATUS); while (data & `STATUS_BUSY_MASK);
  endtask

  task enter(input integer phase);
    write(`REG_PHASE, phase);
    if (refused) $fatal(1, "phase %0d was refused", phase);
    settle;
  endtask

  task beat(input [IN_BITS-1:0] payload, input last);
    {s_axis_tvalid, s_axis_tlast, s_axis_tdata} <= {1'b1, last, payload};
    do @(posedge aclk); while (!s_axis_tready);
    {s_axis_tvalid, s_axis_tlast, s_axis_tdata} <= {1'b0, {IN_BITS + 1{1'bx}}};
    if ($random(seed) % 4 == 0) @(posedge aclk);
  endtask

  task noise(input integer beats);
    reg [IN_BITS-1:0] bytes;
    for (int left = beats; left > 0; left = left - 1) begin
      for (int lane = 0; lane < `INPUT_BEAT_BYTES; lane = lane + 1) bytes[8*lane+:8] = $random(seed);
      beat(bytes, left == 1);
    end
  endtask

  task read_everything;
    for (int address = 0; address < 256; address = address + 4) read(address);
    for (int id = 0; id < `TABLES; id = id + 1) begin
      write(`REG_STATE_TABLE, id);
      if (!refused) read(`REG_STATE_DATA);
      while (!refused) begin
        state_words = state_words + 1;
        read(`REG_STATE_DATA);
      end
    end
  endtask

  `include `FAMILY

  initial begin
    @(posedge aclk) aresetn <= 1;
    @(posedge aclk) write(`REG_IRQ_ENABLE, -1);
    if ($test$plusargs("loaded")) load;
    exercise;
    if (results != questions) $fatal(1, "%0d results for %0d packets", results, questions);
    $display("PASS: %0d cycles, %0d results, %0d words of state", cycles, results, state_words);
    $finish;
  end
endmodule
