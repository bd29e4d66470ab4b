package io.rdmasim.sim.host.rdmacm;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.fabric.Generators.fatTree;
import static io.rdmasim.sim.rig.Errnos.assertFails;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.linkLayer;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.portDown;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.rdmasim.api.Access;
import io.rdmasim.api.AppContext;
import io.rdmasim.api.CmEvent;
import io.rdmasim.api.CmId;
import io.rdmasim.api.CompletionQueue;
import io.rdmasim.api.ConnParam;
import io.rdmasim.api.Errno;
import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.PortSpace;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.api.QueuePair;
import io.rdmasim.api.SendRequest;
import io.rdmasim.sim.fabric.FabricSettings.LinkLayer;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.wire.SidrRep;
import io.rdmasim.sim.wire.SidrReq;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** rdma_cm's UDP port space, on both link layers. */
@ParameterizedClass
@EnumSource(LinkLayer.class)
class DatagramServiceTest {
    private static final int PORT = 7471;
    private static final String GROUP = "239.1.2.3";

    private final Rig rig;
    private final boolean roce;

    DatagramServiceTest(LinkLayer layer) {
        roce = layer == LinkLayer.ROCE;
        rig = Rig.on(fatTree(4), linkLayer(layer), machines(device(roce ? DeviceModel.RXE : DeviceModel.HCA)));
    }

    /** An id, with a queue pair once it has a device. */
    private final class Socket {
        final List<CmEvent> events = new ArrayList<>();
        final AppContext process;
        final ProtectionDomain pd;
        final CompletionQueue cq;
        final MemoryRegion memory;
        final CmId id;
        QueuePair qp;

        Socket(String host) {
            process = rig.newProcess(host);
            pd = process.device().allocPd();
            cq = process.device().createCq(64);
            memory = pd.regMr(256, Access.LOCAL_WRITE);
            id = process.events().createId(PortSpace.UDP, events::add);
        }

        Socket resolve(String host) {
            id.resolveAddr(host, PORT, SECOND);
            rig.run(MILLISECOND);
            createQp(id);
            return this;
        }

        void createQp(CmId on) {
            qp = on.createQp(pd, QpInit.of(QpType.UD, cq, QpCapacity.of(8, 8)));
            IntStream.range(0, 8).forEach(i -> qp.postRecv(i, memory.sge(0, 256)));
        }

        Socket lookUp(String host) {
            resolve(host).id.resolveRoute(SECOND);
            rig.run(MILLISECOND);
            id.connect(new ConnParam().privateData("who?".getBytes(UTF_8)));
            rig.run(MILLISECOND);
            return this;
        }

        Socket join() {
            resolve(GROUP).id.joinMulticast(GROUP);
            rig.run(MILLISECOND);
            return this;
        }

        CmEvent last() {
            return events.get(events.size() - 1);
        }

        void send() {
            CmEvent.Destination to = last().datagrams();
            qp.postSend(
                    SendRequest.datagram(1, pd.createAh(to.address()), to.qpNumber(), to.qkey(), memory.sge(100, 16))
                            .unsignalled());
            rig.run(MILLISECOND);
        }

        long received() {
            return Stream.generate(cq::poll).takeWhile(Objects::nonNull).count();
        }
    }

    private Socket listen() {
        Socket server = new Socket("h9");
        server.id.listen(PORT, 8);
        return server;
    }

    @Test
    void aLookupGivesTheWayToTheServersQueuePair() {
        Socket server = listen();
        Socket client = new Socket("h1").lookUp("h9");
        assertThat(server.last().privateData()).hasSize(180).startsWith("who?".getBytes(UTF_8));
        server.createQp(server.last().id());
        server.last().id().accept(new ConnParam().privateData("me".getBytes(UTF_8)));
        rig.run(MILLISECOND);

        assertThat(client.last().type()).isEqualTo(CmEvent.Type.ESTABLISHED);
        assertThat(client.last().privateData()).hasSize(136).startsWith("me".getBytes(UTF_8));
        client.send();
        assertThat(server.received()).isEqualTo(1);
        assertThat(rig.cmExchange()).containsExactly("h1 SIDRREQ", "h9 SIDRREP");
    }

    @Test
    void aRefusalOrNoListenerIsUnreachableWithItsStatus() {
        assertThat(new Socket("h1").lookUp("h9").last())
                .matches(event -> event.type() == CmEvent.Type.UNREACHABLE && event.status() == SidrRep.UNSUPPORTED);
        Socket server = listen();
        Socket client = new Socket("h1").lookUp("h9");
        server.last().id().reject(new byte[] {9});
        rig.run(MILLISECOND);
        assertThat(client.last()).matches(event -> event.status() == SidrRep.REJECT && event.privateData()[0] == 9);
    }

    @Test
    void anUnansweredLookupIsRepeatedButReachesTheServerOnce() {
        Socket server = listen();
        Socket client = new Socket("h1").lookUp("h9");
        rig.run(70 * SECOND);
        assertThat(Rig.gapsMs(rig.timesOf(SidrReq.class))).isEqualTo(Collections.nCopies(15, 4096L));
        assertThat(server.events).hasSize(1);
        assertThat(client.last().status()).isEqualTo(-Errno.ETIMEDOUT.number());
    }

    @Test
    void theTwoPortSpacesAreApart() {
        listen().process.createId(event -> {}).listen(PORT, 8);
        assertThat(rig.resources("h9")).containsEntry("cm_port", 2);
    }

    @Test
    void everyMemberGetsOneCopyAndNobodyElseAny() {
        List<Socket> members = Stream.of("h1", "h1", "h0", "h2", "h9", "h15")
                .map(host -> new Socket(host).join())
                .toList();
        assertThat(members).allMatch(member -> member.last().type() == CmEvent.Type.MULTICAST_JOIN);
        members.get(0).send();
        members.get(5).send();
        assertThat(members).map(Socket::received).containsOnly(2L);
        assertThat(rig.count("packets.dropped")).isZero();
        assertThat(rig.count("packets.sent") + rig.count("packets.copied")).isEqualTo(rig.count("packets.delivered"));
        assertFails(Errno.EBUSY, members.get(0).qp::destroy);

        members.get(1).id.leaveMulticast(GROUP);
        members.get(4).id.destroy();
        rig.run(MILLISECOND);
        members.get(5).send();
        assertThat(members).map(Socket::received).containsExactly(1L, 0L, 1L, 1L, 0L, 1L);
        assertThat(rig.count("packets.dropped"))
                .as("the fabric no longer brings it to h9")
                .isZero();
    }

    @Test
    void theGroupOutlivesAFailedSwitchCable() {
        Socket near = new Socket("h1").join();
        Socket far = new Socket("h15").join();
        rig.inject(portDown().onCable("leaf7", 3).onCable("leaf0", 3));
        rig.run(5 * SECOND);
        near.send();
        assertThat(far.received()).isEqualTo(1);
    }

    @Test
    void onlyInfinibandLosesAMembershipWithItsPort() {
        Socket sender = new Socket("h1").join();
        Socket member = new Socket("h15").join();
        rig.inject(portDown().on("h15").lasting(SECOND));
        rig.run(5 * SECOND);
        sender.send();
        assertThat(member.received()).isEqualTo(roce ? 1 : 0);
        assertThat(List.of(member.last().type(), member.last().status()))
                .isEqualTo(
                        roce
                                ? List.of(CmEvent.Type.MULTICAST_JOIN, 0)
                                : List.of(CmEvent.Type.MULTICAST_ERROR, -Errno.ENETRESET.number()));
    }
}
