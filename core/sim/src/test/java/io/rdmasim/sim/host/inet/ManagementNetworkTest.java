package io.rdmasim.sim.host.inet;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.crash;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.fault;
import static io.rdmasim.sim.rig.Parts.portDown;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.RdmaException;
import io.rdmasim.api.Time;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Generators;
import io.rdmasim.sim.host.inet.TcpConnection.State;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.fault.DeviceRemoveFault;
import io.rdmasim.sim.wire.TransportAddress;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** TCP between machines, driven at the model's level. */
class ManagementNetworkTest {
    private static final PortTable.Sharing EXCLUSIVE = new PortTable.Sharing(false, false, false);
    private static final PortTable.Sharing REUSING = new PortTable.Sharing(true, false, false);
    private static final int PORT = 5000;

    private final Rig rig = new Rig(Generators.rails(2, 2, 2, 1), ON_ROCE, duration(3 * 3600 * SECOND));
    private final PortTable.Binding bound =
            tcp("h0").ports().bind(new TransportAddress(Routes.ANY_IPV6, PORT), EXCLUSIVE);
    private final TcpListener listener = tcp("h0").listen(bound, new TcpOptions(), () -> {});

    @Test
    void everyAdaptersAddressIsReachedInOneLatencyWhileTheFabricIsDown() {
        rig.inject(portDown().on("h0"));
        rig.inject(fault(DeviceRemoveFault.class).on("h0"));
        for (Gid address : List.of(
                addressOf("h0/mlx5_0"),
                addressOf("h0/mlx5_1"),
                Addresses.ipv6(rig.node("h0/mlx5_1").id()))) {
            TcpConnection client = dial(address, PORT);
            assertThat(timeUntil(() -> client.state() == State.ESTABLISHED)).isEqualTo(50 * MICROSECOND);
            TcpConnection server = listener.accept();
            assertThat(server.local().ip()).isEqualTo(address);
            assertThat(server.remote()).isEqualTo(client.local());
        }
    }

    @Test
    void aConnectFailsAsOnLinux() {
        assertFails(dial(addressOf("h0"), PORT + 1), Errno.ECONNREFUSED, 50 * MICROSECOND);
        assertFails(dial(Gid.ofIpv4(0x0a00_00c8), PORT), Errno.EHOSTUNREACH, 3 * SECOND);
        assertErrno(() -> dial(Gid.ofIpv4(0xc000_0201), PORT), Errno.ENETUNREACH);
        rig.inject(crash().on("h0"));
        assertFails(dial(addressOf("h0"), PORT), Errno.ETIMEDOUT, 127 * SECOND);
    }

    @Test
    void aFullBacklogDelaysAClientUntilItsNextSyn() {
        listener.setBacklog(0);
        TcpConnection first = dial(addressOf("h0"), PORT);
        TcpConnection second = dial(addressOf("h0"), PORT);
        rig.run(2 * SECOND);
        assertThat(List.of(first.state(), second.state())).containsExactly(State.ESTABLISHED, State.CONNECTING);
        listener.accept();
        assertThat(timeUntil(() -> second.state() == State.ESTABLISHED)).isEqualTo(SECOND + 50 * MICROSECOND);
    }

    @Test
    void aWriterWaitsForItsReaderAndEveryByteArrivesInOrder() {
        TcpConnection client = connected();
        TcpConnection server = listener.accept();
        byte[] data = new byte[5_000_000];
        SplittableRandom random = new SplittableRandom(1);
        random.nextBytes(data);
        ByteBuffer received = ByteBuffer.allocate(data.length);
        int mostQueued = 0;
        for (int sent = 0; received.hasRemaining(); rig.run(30 * MICROSECOND)) {
            int count = Math.min(client.room(), data.length - sent);
            client.write(Arrays.copyOfRange(data, sent, sent + count), false);
            sent += count;
            mostQueued = Math.max(mostQueued, server.available());
            byte[] part = server.peek(random.nextInt(50_000));
            server.consume(part.length);
            received.put(part);
        }
        assertThat(received.array()).isEqualTo(data);
        assertThat(mostQueued).isEqualTo((1 << 20) + (128 << 10));
    }

    @Test
    void closingWithUnreadBytesResetsThePeer() {
        TcpConnection client = connected();
        client.write(new byte[1], false);
        rig.run(MILLISECOND);
        listener.accept().close();
        assertFails(client, Errno.ECONNRESET, 25 * MICROSECOND);
    }

    @Test
    void theSideThatClosesFirstHoldsItsPortForAMinute() {
        TcpConnection client = connected();
        listener.accept().close();
        listener.close();
        bound.release();
        assertThat(timeUntil(client::peerFinished)).isEqualTo(25 * MICROSECOND);
        client.close();
        rig.run(59 * SECOND);
        assertErrno(() -> tcp("h0").ports().bind(bound.address(), REUSING), Errno.EADDRINUSE);
        rig.run(2 * SECOND);
        assertThat(tcp("h0").ports().bind(bound.address(), EXCLUSIVE).address().port())
                .isEqualTo(PORT);
    }

    @Test
    void aCrashIsSilentUntilTheReboot() {
        TcpConnection client = connected();
        rig.inject(crash().on("h0").lasting(10 * SECOND));
        assertFails(client, Errno.ECONNRESET, 10 * SECOND + 25 * MICROSECOND - 1);
    }

    @Test
    void aPeerThatStaysDownTimesOutOnlyDataAndProbes() {
        TcpConnection idle = connected();
        TcpConnection writing = connected();
        TcpConnection probing = connected();
        rig.inject(crash().on("h0"));
        writing.write(new byte[1], false);
        assertFails(writing, Errno.ETIMEDOUT, 924_600 * MILLISECOND);
        probing.options().keepAlive = true;
        probing.optionsChanged();
        assertFails(probing, Errno.ETIMEDOUT, (7200 + 9 * 75) * SECOND);
        assertThat(idle.state()).isEqualTo(State.ESTABLISHED);
    }

    @Test
    void aMachineBuffersNoMoreThanItsLimit() {
        List<TcpConnection> clients = Stream.generate(this::connected).limit(70).toList();
        for (TcpConnection client : clients) {
            client.write(new byte[1 << 20], false);
            rig.run(MILLISECOND);
        }
        assertThat(clients.stream().filter(client -> !client.hasError())).hasSize((SocketMemory.LIMIT >> 20) - 1);
        listener.close();
        assertThat(tcp("h0").memory().reserve(SocketMemory.LIMIT))
                .as("all of it is free again")
                .isTrue();
    }

    @Test
    void aMachineHasLittleOnTheWayAndNoWriterStarves() {
        List<TcpConnection> clients = Stream.generate(this::connected).limit(17).toList();
        clients.subList(0, 16).forEach(client -> client.write(new byte[1 << 20], false));
        TcpConnection last = clients.get(16);
        assertThat(last.room()).isEqualTo(4096);
        last.write(new byte[4096], false);
        assertThat(timeUntil(last::isWritable)).isEqualTo(25 * MICROSECOND);
    }

    private TcpStack tcp(String host) {
        return rig.host(host).tcp();
    }

    private Gid addressOf(String adapter) {
        return Addresses.ipv4(rig.node(adapter).id());
    }

    private TcpConnection dial(Gid address, int port) {
        PortTable.Binding from = tcp("h1").ports().bind(new TransportAddress(Routes.ANY_IPV6, 0), EXCLUSIVE);
        return tcp("h1").connect(from, new TransportAddress(address, port), new TcpOptions());
    }

    private TcpConnection connected() {
        TcpConnection client = dial(addressOf("h0"), PORT);
        rig.run(MILLISECOND);
        return client;
    }

    /** The run stops a picosecond after the instant at which the condition came true. */
    private long timeUntil(BooleanSupplier condition) {
        long start = rig.now();
        assertThat(rig.runUntil(Time.NEVER, condition)).isTrue();
        return rig.now() - 1 - start;
    }

    private void assertFails(TcpConnection connection, Errno errno, long after) {
        assertThat(timeUntil(connection::hasError)).isEqualTo(after);
        assertThat(connection.takeError()).isEqualTo(errno);
    }

    private static void assertErrno(Runnable call, Errno errno) {
        assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        RdmaException.class, e -> assertThat(e.errno()).isEqualTo(errno));
    }
}
