//! The AXI4-Lite slave: turns transactions into one register access at a time.
//!
//! Ports: `s_axil_*`; the bundle `access`, whose `valid`, `write`, `address`, `whole` and `wdata`
//! hold until `done`, which comes with `error` and `rdata`. Every AXI output is a register.
//! Latency: the response is offered 3 cycles after the request, if the access is done at once.

use std::sync::Arc;

use anyhow::Result;
use netlist::{Builder, Module, Ty};

use super::register_map::ADDRESS_BITS;

pub(crate) const WORD: Ty = Ty::unsigned(32);

/// Makes the block.
pub fn build() -> Result<Arc<Module>> {
    let m = Builder::new(
        "axi_lite",
        "AXI4-Lite slave that makes one register access at a time.\n\
         A response that waits holds up only its own direction.",
    );
    let address_ty = Ty::unsigned(ADDRESS_BITS);
    let (_, [idle, take_write, take_read, access]) =
        m.fsm("state", ["idle", "take_write", "take_read", "access"]);
    let bvalid = m.register_reset("bvalid", Ty::BIT, 0);
    let rvalid = m.register_reset("rvalid", Ty::BIT, 0);
    let write_failed = m.register_reset("write_failed", Ty::BIT, 0);
    let read_failed = m.register_reset("read_failed", Ty::BIT, 0);
    let read_data = m.register_reset("read_data", WORD, 0);

    let awvalid = m.input("s_axil_awvalid", Ty::BIT);
    m.output("s_axil_awready", take_write.active());
    let awaddr = m.input("s_axil_awaddr", address_ty).doc("byte address");
    let wvalid = m.input("s_axil_wvalid", Ty::BIT);
    m.output("s_axil_wready", take_write.active());
    let wdata = m.input("s_axil_wdata", WORD);
    let wstrb = m.input("s_axil_wstrb", Ty::unsigned(4)).doc("all four, or the write is refused");
    m.output("s_axil_bvalid", bvalid);
    let bready = m.input("s_axil_bready", Ty::BIT);
    m.output("s_axil_bresp", write_failed << 1).doc("OKAY or SLVERR");
    let arvalid = m.input("s_axil_arvalid", Ty::BIT);
    m.output("s_axil_arready", take_read.active());
    let araddr = m.input("s_axil_araddr", address_ty).doc("byte address");
    m.output("s_axil_rvalid", rvalid);
    let rready = m.input("s_axil_rready", Ty::BIT);
    m.output("s_axil_rdata", read_data);
    m.output("s_axil_rresp", read_failed << 1).doc("OKAY or SLVERR");

    let write = m.register("write", Ty::BIT);
    let address = m.register("address", address_ty);
    let whole = m.register("whole", Ty::BIT);
    let write_data = m.register("write_data", WORD);
    m.output("access_valid", access.active());
    m.output("access_write", write);
    m.output("access_address", address);
    m.output("access_whole", whole).doc("a read, or a write with all strobes");
    m.output("access_wdata", write_data);
    let done = m.input("access_done", Ty::BIT);
    let error = m.input("access_error", Ty::BIT);
    let rdata = m.input("access_rdata", WORD);

    m.when(bready, || bvalid.set(0));
    m.when(rready, || rvalid.set(0));
    // A write's response blocks the next write for a cycle, so reads cannot starve.
    idle.run(|| {
        m.when(awvalid & wvalid & !bvalid, || take_write.enter())
            .or_when(arvalid & !rvalid, || take_read.enter());
    });
    take_write.run(|| {
        write.set(1);
        address.set(awaddr);
        whole.set(wstrb.is(0xf));
        write_data.set(wdata);
        access.enter();
    });
    take_read.run(|| {
        write.set(0);
        address.set(araddr);
        whole.set(1);
        access.enter();
    });
    access.run(|| {
        m.when(done, || {
            m.when(write, || {
                bvalid.set(1);
                write_failed.set(error);
            })
            .otherwise(|| {
                rvalid.set(1);
                read_failed.set(error);
                read_data.set((!error).mux(rdata, 0));
            });
            idle.enter();
        });
    });
    m.cover("a read and a write compete", idle.active() & awvalid & wvalid & arvalid);
    m.cover("an access is refused", access.active() & done & error);
    m.finish()
}
