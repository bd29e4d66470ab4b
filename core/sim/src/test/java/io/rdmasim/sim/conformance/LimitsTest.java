package io.rdmasim.sim.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Access;
import io.rdmasim.api.AddressHandle;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.CompletionChannel;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.Device;
import io.rdmasim.api.DeviceAttributes;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.PortAttributes;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpAttr;
import io.rdmasim.api.QpAttributes;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpState;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.api.Sge;
import io.rdmasim.api.SharedReceiveQueue;
import io.rdmasim.sim.fabric.Addresses;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Against what the device said of itself, and what it refused. */
class LimitsTest {
    private final Device device = new Stage(1).process(Side.A).device();
    private final List<String> log = new ArrayList<>();

    @Test
    void theDeviceDescribesItselfAsLinuxDid() {
        DeviceAttributes limits = device.attributes();
        PortAttributes port = device.port(1);
        Map<String, Object> ours = new LinkedHashMap<>();
        ours.putAll(Map.of(
                "hca_id",
                limits.name(),
                "phys_port_cnt",
                limits.portCount(),
                "max_qp",
                limits.maxQp(),
                "max_qp_wr",
                limits.maxQpWr()));
        ours.putAll(Map.of(
                "max_sge",
                limits.maxSge(),
                "max_cq",
                limits.maxCq(),
                "max_cqe",
                limits.maxCqe(),
                "max_mr",
                limits.maxMr()));
        ours.putAll(Map.of(
                "max_pd",
                limits.maxPd(),
                "max_qp_rd_atom",
                limits.maxRdAtomic(),
                "max_qp_init_rd_atom",
                limits.maxRdAtomic()));
        ours.putAll(Map.of(
                "max_mw",
                limits.maxMw(),
                "max_mcast_grp",
                limits.maxMcastGroups(),
                "max_mcast_qp_attach",
                limits.maxMcastQpAttach()));
        ours.putAll(Map.of(
                "max_ah",
                limits.maxAh(),
                "max_srq",
                limits.maxSrq(),
                "max_srq_wr",
                limits.maxSrqWr(),
                "max_srq_sge",
                limits.maxSrqSge()));
        ours.putAll(Map.of(
                "local_ca_ack_delay",
                limits.ackDelay(),
                "state",
                "PORT_" + port.state(),
                "active_mtu",
                port.activeMtu()));
        ours.putAll(Map.of("sm_lid", port.smLid(), "port_lid", port.lid(), "pkey_tbl_len", port.pkeyTableLength()));
        ours.put("max_msg_sz", "0x" + Integer.toHexString(port.maxMessageBytes()));
        String recorded = Recording.read("device.txt");
        ours.forEach((name, value) -> assertThat(recorded).containsPattern("\\b" + name + ":\\s+" + value + "\\s"));

        assertThat(device.gids(1).stream().map(entry -> entry.gid() + ", " + entry.type()))
                .containsExactlyElementsOf(Pattern.compile("GID\\[.*]:\\s+(.*)")
                        .matcher(recorded.replace("192.0.2.1", "10.0.0.1").replace("RoCE v2", "ROCE_V2"))
                        .results()
                        .map(line -> line.group(1))
                        .toList());
    }

    @Test
    void misuseGivesTheSameErrnos() {
        destroyWhatIsBusy();
        askForTooMuch();
        overfillTheQueues();
        assertThat(log)
                .containsExactlyElementsOf(new Recording("h-busy-and-limits")
                        .program().stream().map(Recording.Line::text).toList());
    }

    private void destroyWhatIsBusy() {
        ProtectionDomain pd = device.allocPd();
        CompletionChannel channel = device.createChannel(cq -> {});
        CompletionQueue cq = device.createCq(16, channel);
        MemoryRegion region = pd.regMr(64, 0);
        attempt("dealloc_pd with an MR", pd::deallocate);
        region.deregister();
        AddressHandle address = pd.createAh(AhAttributes.global(1, 0, Addresses.ipv4(1), 1));
        attempt("dealloc_pd with an AH", pd::deallocate);
        address.destroy();
        QueuePair plain = pd.createQp(QpInit.of(QpType.RC, cq, QpCapacity.of(1, 1)));
        attempt("dealloc_pd with a QP", pd::deallocate);
        attempt("destroy_cq with a QP", cq::destroy);
        attempt("destroy_comp_channel with a CQ", channel::destroy);
        plain.destroy();
        SharedReceiveQueue srq = pd.createSrq(4, 1);
        attempt("dealloc_pd with an SRQ", pd::deallocate);
        QueuePair sharing =
                pd.createQp(QpInit.of(QpType.RC, cq, QpCapacity.of(1, 1)).withSrq(srq));
        attempt("destroy_srq with a QP", srq::destroy);
        attempt("destroy_qp", sharing::destroy);
        attempt("destroy_srq idle", srq::destroy);
        attempt("destroy_cq idle", cq::destroy);
        attempt("destroy_comp_channel idle", channel::destroy);
        attempt("dealloc_pd idle", pd::deallocate);
    }

    private void askForTooMuch() {
        ProtectionDomain pd = device.allocPd();
        attempt("reg_mr REMOTE_WRITE without LOCAL_WRITE", () -> pd.regMr(64, Access.REMOTE_WRITE));
        attempt("reg_mr REMOTE_ATOMIC without LOCAL_WRITE", () -> pd.regMr(64, Access.REMOTE_ATOMIC));
        attempt("reg_mr length 0", () -> pd.regMr(0, 0));
        List.of(0, 32_768).forEach(depth -> attempt("create_cq cqe=" + depth, () -> device.createCq(depth)));
        List.of(1, 2, 4, 8, 16)
                .forEach(depth -> log.add("create_cq cqe=" + depth + " -> cqe="
                        + device.createCq(depth).depth()));
        attempt(
                "create_qp max_send_sge=33",
                () -> pd.createQp(QpInit.of(QpType.RC, device.createCq(1), new QpCapacity(16, 16, 33, 1, 0))));
    }

    private void overfillTheQueues() {
        ProtectionDomain pd = device.allocPd();
        QueuePair qp = pd.createQp(QpInit.of(QpType.UC, device.createCq(64), QpCapacity.of(16, 16)));
        QpCapacity got = qp.capacity();
        log.add("create_qp cap 16/16/1/1/0 -> send_wr=%s recv_wr=%s send_sge=%s recv_sge=%s inline=%s"
                .formatted(got.maxSend(), got.maxRecv(), got.maxSendSge(), got.maxRecvSge(), got.maxInlineData()));
        qp.modify(QpAttributes.to(QpState.INIT)
                .set(QpAttr.PORT, 1)
                .set(QpAttr.PKEY_INDEX, 0)
                .set(QpAttr.ACCESS_FLAGS, 0));
        qp.modify(QpAttributes.to(QpState.RTR)
                .path(AhAttributes.global(1, 0, Addresses.ipv4(1), 1))
                .set(QpAttr.PATH_MTU, 1024)
                .set(QpAttr.DEST_QPN, 9)
                .set(QpAttr.RQ_PSN, 0));
        qp.modify(QpAttributes.to(QpState.RTS).set(QpAttr.SQ_PSN, 0));
        Sge buffer = pd.regMr(64, Access.LOCAL_WRITE).sge(0, 64);
        attempt("post_send with too many SGEs", () -> qp.postSend(SendRequest.send(1, buffer, buffer)));
        attempt("post_recv with too many SGEs", () -> qp.postRecv(1, buffer, buffer));
        attempt(
                "post_send inline too long",
                () -> qp.postSend(SendRequest.send(1, buffer).inline()));
        fill("receive", () -> qp.postRecv(1, buffer));
        fill("send", () -> qp.postSend(SendRequest.send(1, buffer)));
    }

    private void fill(String queue, Runnable post) {
        long taken = Stream.generate(() -> Program.result(post))
                .limit(1000)
                .takeWhile("0"::equals)
                .count();
        attempt(queue + " queue full after " + taken, post);
    }

    private void attempt(String what, Runnable call) {
        log.add(what + " -> " + Program.result(call).replace("-1 errno=", ""));
    }
}
