// The AXI4-Lite and AXI4-Stream rules, on the ports of a whole core.
//
// Every input of this module is free in every cycle. It assumes a reset in the first
// cycle, and that an AXI4-Lite request holds until it is taken. The input stream may do anything.

module buses (
  input aclk,
  input aresetn,
  input s_axis_tvalid, s_axis_tlast, m_axis_tready,
  input [8*`INPUT_BEAT_BYTES-1:0] s_axis_tdata,
  input s_axil_awvalid, s_axil_wvalid, s_axil_bready, s_axil_arvalid, s_axil_rready,
  input [7:0] s_axil_awaddr, s_axil_araddr,
  input [31:0] s_axil_wdata,
  input [3:0] s_axil_wstrb
);
  localparam OKAY = 2'b00, SLVERR = 2'b10;
  localparam RESULT_BEATS = `RESULT_PACKET_BYTES / `OUTPUT_BEAT_BYTES;
  // The longest wait for a response: behind an access of the other direction.
  localparam LONGEST_WAIT = 10;

  wire s_axis_tready, m_axis_tvalid, m_axis_tlast, irq;
  wire [8*`OUTPUT_BEAT_BYTES-1:0] m_axis_tdata;
  wire s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid;
  wire [1:0] s_axil_bresp, s_axil_rresp;
  wire [31:0] s_axil_rdata;
  `CORE core (.*);

  reg started = 0;
  always @(posedge aclk) started <= 1;
  always @* if (!started) assume (!aresetn);

  wire aw = s_axil_awvalid && s_axil_awready, w = s_axil_wvalid && s_axil_wready;
  wire b = s_axil_bvalid && s_axil_bready;
  wire ar = s_axil_arvalid && s_axil_arready, r = s_axil_rvalid && s_axil_rready;
  wire beat_in = s_axis_tvalid && s_axis_tready, beat_out = m_axis_tvalid && m_axis_tready;

  // Requests that were taken and not yet answered, and the cycles that one has waited.
  reg [1:0] open_aw, open_w, open_ar;
  reg [3:0] write_wait, read_wait;
  wire write_waits = (s_axil_awvalid || open_aw) && (s_axil_wvalid || open_w) && !s_axil_bvalid;
  wire read_waits = (s_axil_arvalid || open_ar) && !s_axil_rvalid;
  reg in_packet;
  reg [$clog2(RESULT_BEATS):0] result_beat;

  always @(posedge aclk) begin
    open_aw <= open_aw + aw - b;
    open_w <= open_w + w - b;
    open_ar <= open_ar + ar - r;
    write_wait <= write_waits ? write_wait + 1 : 0;
    read_wait <= read_waits ? read_wait + 1 : 0;
    if (beat_in) in_packet <= !s_axis_tlast;
    if (beat_out) result_beat <= m_axis_tlast ? 0 : result_beat + 1;
    if (!aresetn) {open_aw, open_w, open_ar, write_wait, read_wait, in_packet, result_beat} <= 0;
  end

  wire [4:0] held;
  holds #(8) aw_holds (aclk, aresetn, s_axil_awvalid, s_axil_awready, s_axil_awaddr, held[0]);
  holds #(36) w_holds (
    aclk, aresetn, s_axil_wvalid, s_axil_wready, {s_axil_wstrb, s_axil_wdata}, held[1]
  );
  holds #(8) ar_holds (aclk, aresetn, s_axil_arvalid, s_axil_arready, s_axil_araddr, held[2]);
  always @* assume (&held[2:0]);

  reg was_reset;
  always @(posedge aclk) was_reset <= !aresetn;

`ifdef AXI_LITE
  holds #(2) b_holds (aclk, aresetn, s_axil_bvalid, s_axil_bready, s_axil_bresp, held[3]);
  holds #(34) r_holds (
    aclk, aresetn, s_axil_rvalid, s_axil_rready, {s_axil_rresp, s_axil_rdata}, held[4]
  );

  always @* if (started) begin
    assert (&held[4:3]);
    if (was_reset) assert (!s_axil_bvalid && !s_axil_rvalid);
    // No response without a request, and no request without a response.
    if (s_axil_bvalid) assert (open_aw == 1 && open_w == 1);
    if (s_axil_rvalid) assert (open_ar == 1);
    assert (open_aw <= 1 && open_w <= 1 && open_ar <= 1);
    assert (write_wait <= LONGEST_WAIT && read_wait <= LONGEST_WAIT);
    if (s_axil_bvalid) assert (s_axil_bresp == OKAY || s_axil_bresp == SLVERR);
    if (s_axil_rvalid) assert (s_axil_rresp == OKAY || s_axil_rresp == SLVERR);

    cover (b && s_axil_bresp == OKAY);
    cover (b && s_axil_bresp == SLVERR);
    cover (r && s_axil_rresp == OKAY && s_axil_rdata == `ID);
    cover (r && s_axil_rresp == SLVERR);
    cover (s_axil_bvalid && !s_axil_bready && s_axil_rvalid && !s_axil_rready);
    // The bound is tight.
    cover (write_wait == LONGEST_WAIT || read_wait == LONGEST_WAIT);
  end
`endif

`ifdef STREAMS
  holds #(8 * `OUTPUT_BEAT_BYTES + 1) result_holds (
    aclk, aresetn, m_axis_tvalid, m_axis_tready, {m_axis_tlast, m_axis_tdata}, held[3]
  );

  // A result's header shows whether the top node is empty, so that must not change under it. The
  // PCW is outside this proof, which assumes that it answers only in inference, on an image that
  // the energy buffer still holds, and adds a column only in training.
  (* hierconn *) wire \core.pcw_scores_valid , \core.pcw_verdict_insert ;
  (* hierconn *) wire \core.control_mode_inferring , \core.control_mode_learning_top ;
  (* hierconn *) wire \core.energy_buffer_busy ;
  always @* begin
    if (\core.pcw_scores_valid ) assume (\core.control_mode_inferring && \core.energy_buffer_busy );
    if (\core.pcw_verdict_insert ) assume (\core.control_mode_learning_top );
  end

  // So is the normalizer, of which normalizer.sv proves what is assumed here.
  (* hierconn *) wire \core.normalizer_busy , \core.normalizer_result_valid ;
  (* hierconn *) wire \core.result_writer_result_ready , \core.normalizer_result_empty ;
  (* hierconn *) wire [`TAG_BITS-1:0] \core.normalizer_result_tag ;
  (* hierconn *) wire [`CLASSES*`BELIEF_BITS-1:0] \core.normalizer_result_beliefs ;
  holds #(1 + `TAG_BITS + `CLASSES * `BELIEF_BITS) normalizer_holds (
    aclk, aresetn, \core.normalizer_result_valid , \core.result_writer_result_ready ,
    {\core.normalizer_result_empty , \core.normalizer_result_tag , \core.normalizer_result_beliefs },
    held[4]
  );
  reg had_work;
  always @(posedge aclk) had_work <= aresetn && (\core.normalizer_busy || \core.pcw_scores_valid );
  always @* begin
    assume (held[4]);
    if (\core.normalizer_result_valid ) assume (\core.normalizer_busy );
    if (\core.normalizer_busy ) assume (had_work);
  end

  always @* if (started) begin
    assert (held[3]);
    if (was_reset) assert (!m_axis_tvalid);
    if (m_axis_tvalid) assert (m_axis_tlast == (result_beat == RESULT_BEATS - 1));
    // Once a packet has begun, in either direction, the core never pauses it.
    if (result_beat != 0) assert (m_axis_tvalid);
    if (in_packet) assert (s_axis_tready);

    cover (in_packet && beat_in && s_axis_tlast);
    cover (s_axis_tvalid && !s_axis_tready);
    cover (m_axis_tvalid && !m_axis_tready && result_beat != 0);
    cover (beat_out && m_axis_tlast);
  end
`endif
endmodule
