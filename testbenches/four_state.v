// Runs a core from unknown registers and memories, and fails if an X or Z reaches a handshake
// output, irq, or the payload of a valid output. The host drives X on every idle payload.
//
// The macros are the numbers of the generated C header. With +loaded, the host writes a learned
// state before the first packet, so that pixels which were never written meet real columns.

module four_state;
  localparam IMAGE_BEATS = `IMAGE_PACKET_BYTES / `INPUT_BEAT_BYTES;
  localparam IN_BITS = 8 * `INPUT_BEAT_BYTES, OUT_BITS = 8 * `OUTPUT_BEAT_BYTES;
  localparam NO_LABEL = -1, MOST_CYCLES = 200000;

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

  integer seed = 1, cycles = 0, images = 0, results = 0, state_words = 0;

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

  task packet(input integer label, input integer beats);
    reg [IN_BITS-1:0] pixels;
    if (label == NO_LABEL) images = images + 1;
    else beat(label, 0);
    for (int left = beats; left > 0; left = left - 1) begin
      for (int lane = 0; lane < `INPUT_BEAT_BYTES; lane = lane + 1) begin
        pixels[8*lane+:8] = $random(seed);
      end
      beat(pixels, left == 1);
    end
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

  task read_everything;
    for (int address = 0; address < 256; address = address + 4) read(address);
    for (int id = 0; id < `TABLES; id = id + 1) begin
      write(`REG_STATE_TABLE, id);
      read(`REG_STATE_DATA);
      while (!refused) begin
        state_words = state_words + 1;
        read(`REG_STATE_DATA);
      end
    end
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

  initial begin
    @(posedge aclk) aresetn <= 1;
    @(posedge aclk) write(`REG_IRQ_ENABLE, -1);
    if ($test$plusargs("loaded")) load;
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
    if (results != images) $fatal(1, "%0d results for %0d images", results, images);
    $display("PASS: %0d cycles, %0d results, %0d words of state", cycles, results, state_words);
    $finish;
  end
endmodule
