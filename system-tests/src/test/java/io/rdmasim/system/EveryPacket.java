package io.rdmasim.system;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Access;
import io.rdmasim.api.AhAttributes;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Device;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.MemoryWindow;
import io.rdmasim.api.PortSpace;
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
import io.rdmasim.api.WcStatus;
import io.rdmasim.testing.TestFabric;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Makes two hosts send every opcode, and every kind of message that no built-in app does. */
final class EveryPacket {
    private static final int ACCESS = Access.REMOTE_WRITE | Access.REMOTE_READ | Access.REMOTE_ATOMIC;
    private static final int MTU = 256;
    private static final int SHORT = 101;
    private static final int LONG = 2 * MTU + SHORT;
    private static final int SERVICE_PORT = 7471;
    private static final String GROUP = "239.1.2.3";

    private final TestFabric fabric;
    private final int gidIndex;

    private record End(Device device, ProtectionDomain pd, MemoryRegion memory, CompletionQueue cq, QueuePair qp) {}

    private EveryPacket(TestFabric fabric, int gidIndex) {
        this.fabric = fabric;
        this.gidIndex = gidIndex;
    }

    /** With a {@code gidIndex} of -1 the connected queue pairs send no GRH. */
    static void capture(String scenario, int gidIndex, Path file) throws IOException {
        TestFabric fabric = TestFabric.of(scenario);
        EveryPacket traffic = new EveryPacket(fabric, gidIndex);
        traffic.connected(QpType.RC);
        traffic.connected(QpType.UC);
        traffic.multicast();
        traffic.serviceLookup();
        fabric.run(SECOND);
        fabric.writeCapture(file);
    }

    private void connected(QpType type) {
        End from = open("h1", type);
        End to = open("h2", type);
        connect(from, to, type);
        connect(to, from, type);
        long address = to.memory.address();
        int rkey = to.memory.rkey();
        List<SendRequest> requests = new ArrayList<>();
        for (int length : List.of(SHORT, LONG)) {
            Sge data = from.memory.sge(0, length);
            SendRequest send = SendRequest.send(0, data);
            SendRequest write = SendRequest.write(0, address, rkey, data);
            requests.addAll(List.of(send, send.withImmediate(7), write, write.withImmediate(7)));
            if (type == QpType.RC) {
                requests.add(SendRequest.read(0, address, rkey, data));
                requests.add(send.withInvalidate(boundWindow(to)));
            }
        }
        if (type == QpType.RC) {
            requests.add(SendRequest.fetchAdd(0, address, rkey, 5, from.memory.sge(1024, 8)));
            requests.add(SendRequest.compareSwap(0, address, rkey, 1, 2, from.memory.sge(1024, 8)));
        }
        for (SendRequest request : requests) {
            to.qp.postRecv(0, to.memory.sge(1024, LONG));
            from.qp.postSend(request);
            fabric.run(10 * MILLISECOND);
            assertThat(from.cq.poll().status()).isEqualTo(WcStatus.SUCCESS);
        }
    }

    private int boundWindow(End end) {
        MemoryWindow window = end.pd.allocMw(MemoryWindow.Type.TYPE_2);

        end.qp.postSend(SendRequest.bind(0, window, end.memory, 0, 64, Access.REMOTE_READ));
        fabric.run(MILLISECOND);
        return window.rkey();
    }

    private void multicast() {
        AppContext process = fabric.process("h1");
        ProtectionDomain pd = process.device().allocPd();
        CmId id = process.events().createId(PortSpace.UDP, event -> {
            QueuePair qp = event.id()
                    .createQp(pd, QpInit.of(QpType.UD, process.device().createCq(4), QpCapacity.of(2, 2)));
            event.id().setHandler(joined -> {
                CmEvent.Destination group = joined.datagrams();
                SendRequest datagram = SendRequest.datagram(
                        0,
                        pd.createAh(group.address()),
                        group.qpNumber(),
                        group.qkey(),
                        pd.regMr(SHORT, 0).sge(0, SHORT));
                qp.postSend(datagram, datagram.withImmediate(7));
            });
            event.id().joinMulticast(GROUP);
        });
        id.resolveAddr(GROUP, 0, SECOND);
        fabric.run(SECOND);
        id.leaveMulticast(GROUP);
    }

    /** Sends a SIDR_REQ and its SIDR_REP. */
    private void serviceLookup() {
        AppContext server = fabric.process("h2");
        QpInit init = QpInit.of(QpType.UD, server.device().createCq(4), QpCapacity.of(2, 2));
        server.events()
                .createId(PortSpace.UDP, request -> {
                    request.id().createQp(server.device().allocPd(), init);
                    request.id().accept(new ConnParam());
                })
                .listen(SERVICE_PORT, 1);
        CmId client = fabric.process("h1").events().createId(PortSpace.UDP, event -> {});
        client.resolveAddr("h2", SERVICE_PORT, SECOND);
        fabric.run(10 * MILLISECOND);
        client.resolveRoute(SECOND);
        fabric.run(10 * MILLISECOND);
        client.connect(new ConnParam());
    }

    private End open(String host, QpType type) {
        Device device = fabric.process(host).device();
        ProtectionDomain pd = device.allocPd();
        CompletionQueue cq = device.createCq(100);
        MemoryRegion memory = pd.regMr(4096, Access.LOCAL_WRITE | Access.MW_BIND | ACCESS);
        memory.fill(1);
        return new End(device, pd, memory, cq, pd.createQp(QpInit.of(type, cq, QpCapacity.of(20, 20))));
    }

    private void connect(End end, End other, QpType type) {
        int lid = other.device.port(1).lid();
        QpAttributes receiving = QpAttributes.to(QpState.RTR)
                .path(
                        gidIndex < 0
                                ? AhAttributes.local(1, lid)
                                : AhAttributes.global(
                                        1,
                                        lid,
                                        other.device.gids(1).get(gidIndex).gid(),
                                        gidIndex))
                .set(QpAttr.PATH_MTU, MTU)
                .set(QpAttr.DEST_QPN, other.qp.number())
                .set(QpAttr.RQ_PSN, 0);
        QpAttributes sending = QpAttributes.to(QpState.RTS).set(QpAttr.SQ_PSN, 0);
        if (type == QpType.RC) {
            receiving.set(QpAttr.MAX_DEST_RD_ATOMIC, 1).set(QpAttr.MIN_RNR_TIMER, 1);
            sending.set(QpAttr.TIMEOUT, 14)
                    .set(QpAttr.RETRY_CNT, 6)
                    .set(QpAttr.RNR_RETRY, 6)
                    .set(QpAttr.MAX_QP_RD_ATOMIC, 1);
        }
        end.qp.modify(QpAttributes.to(QpState.INIT)
                .set(QpAttr.PORT, 1)
                .set(QpAttr.PKEY_INDEX, 0)
                .set(QpAttr.ACCESS_FLAGS, ACCESS));
        end.qp.modify(receiving);
        end.qp.modify(sending);
    }
}
