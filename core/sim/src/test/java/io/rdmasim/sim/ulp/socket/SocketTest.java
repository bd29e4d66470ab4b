package io.rdmasim.sim.ulp.socket;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.app;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.duration;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.restart;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.rdmasim.api.Errno;
import io.rdmasim.api.SocketHandler;
import io.rdmasim.api.SocketListener;
import io.rdmasim.api.SocketOptions;
import io.rdmasim.api.Sockets;
import io.rdmasim.api.StreamSocket;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.scenario.app.RstreamSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** How sockets open, close and fail. */
class SocketTest {
    private final Rig rig = Rig.star();
    private final Heard client = new Heard();
    private final Heard server = new Heard();
    private SocketListener listener;
    private StreamSocket active;
    private StreamSocket passive;

    private static final class Heard implements SocketHandler {
        final List<String> news = new ArrayList<>();

        @Override
        public void connected(StreamSocket socket) {
            news.add("connected");
        }

        @Override
        public void failed(StreamSocket socket, Errno error) {
            news.add(error.name());
        }

        @Override
        public void closed(StreamSocket socket) {
            news.add("closed");
        }
    }

    private void connect(Sockets.Protocol protocol) {
        listener = rig.process("h1").sockets(protocol).listen(7, 1, SocketOptions.DEFAULT, () -> {});
        active = dial(protocol, client);
        passive = listener.accept(server);
    }

    private StreamSocket dial(Sockets.Protocol protocol, Heard handler) {
        StreamSocket socket = rig.process("h2").sockets(protocol).connect("h1", 7, SocketOptions.DEFAULT, handler);
        rig.run(10 * MILLISECOND);
        return socket;
    }

    private int send(StreamSocket socket, int bytes) {
        int taken = socket.send(ByteBuffer.allocate(bytes));
        rig.run(10 * MILLISECOND);
        return taken;
    }

    private static int receive(StreamSocket socket) {
        return socket.receive(ByteBuffer.allocate(1 << 20));
    }

    @ParameterizedTest
    @EnumSource
    void aPortWithoutAListenerOrWithAFullBacklogRefuses(Sockets.Protocol protocol) {
        StreamSocket refused = dial(protocol, client);
        assertThat(client.news).containsExactly("ECONNREFUSED");
        assertThatThrownBy(() -> receive(refused)).hasMessageStartingWith("ECONNREFUSED");

        rig.process("h1").sockets(protocol).listen(7, 1, SocketOptions.DEFAULT, () -> {});
        dial(protocol, server);
        dial(protocol, server);
        assertThat(server.news).containsExactly("connected", "ECONNREFUSED");
    }

    @ParameterizedTest
    @EnumSource
    void aShutdownEndsOneDirection(Sockets.Protocol protocol) {
        connect(protocol);
        send(active, 100);
        active.shutdown();
        rig.run(MILLISECOND);

        assertThatThrownBy(() -> send(active, 1)).hasMessageStartingWith("EPIPE");
        assertThat(List.of(receive(passive), receive(passive))).containsExactly(100, -1);
        send(passive, 50);
        assertThat(List.of(receive(active), receive(active))).containsExactly(50, 0);
    }

    @ParameterizedTest
    @EnumSource
    void aCloseStillDeliversWhatWasSent(Sockets.Protocol protocol) {
        connect(protocol);
        int taken = active.send(ByteBuffer.allocate(60_000));
        active.close();
        rig.run(10 * MILLISECOND);
        assertThat(List.of(receive(passive), receive(passive))).containsExactly(taken, -1);
        passive.close();
        rig.run(10 * MILLISECOND);

        assertThat(client.news).containsExactly("connected", "closed");
        assertThat(server.news).containsExactly("closed");
    }

    @ParameterizedTest
    @EnumSource
    void anAbortResetsThePeer(Sockets.Protocol protocol) {
        connect(protocol);
        active.abort();
        rig.run(10 * MILLISECOND);
        assertThat(server.news).containsExactly("ECONNRESET");
        assertThat(client.news).containsExactly("connected", "closed");
    }

    @Test
    void closingAnSdpSocketWithUnreadBytesIsAnAbort() {
        connect(Sockets.Protocol.SDP);
        send(active, 100);
        passive.close();
        rig.run(10 * MILLISECOND);
        assertThat(client.news).containsExactly("connected", "ECONNRESET");
    }

    @Test
    void sdpIsInTheKernelAndSoClosesInOrderAfterItsProcess() {
        connect(Sockets.Protocol.SDP);
        active.send(ByteBuffer.allocate(200_000));
        rig.inject(restart().on("h2"));
        rig.run(10 * MILLISECOND);
        assertThat(List.of(receive(passive), receive(passive))).containsExactly(200_000, -1);
        passive.close();
        rig.run(10 * MILLISECOND);
        assertThat(rig.resources("h2")).isEmpty();
    }

    @Test
    void aCancelledAdvertIsGivenBack() {
        connect(Sockets.Protocol.SDP);
        List<Integer> sent = new ArrayList<>();
        active.sendAsync(ByteBuffer.allocate(100_000), sent::add);
        rig.run(MILLISECOND);
        assertThat(sent).isEmpty();
        active.cancelSends();
        rig.run(MILLISECOND);
        assertThat(sent).containsExactly(receive(passive)).allMatch(bytes -> bytes < 100_000);
    }

    @ParameterizedTest
    @CsvSource({"i-rstream-64, 64", "i-rstream-4k, 4096", "i-rstream-256k, 262144"})
    void rstreamWritesTheImmediateDataThatTheRealOneWasRecordedWith(String name, int size) throws IOException {
        List<String> lines = Files.readAllLines(Path.of("src/test/resources/linux", name + ".txt"));
        String command = lines.stream()
                .filter(line -> line.startsWith("$ rstream -s"))
                .findFirst()
                .orElseThrow();
        Rig run = new Rig(
                star(2),
                ON_ROCE,
                set(FabricSettings::mtu, 1024),
                duration(SECOND),
                machines(device(DeviceModel.RXE)),
                app(RstreamSpec.class)
                        .on("h1")
                        .to("h0")
                        .with(RstreamSpec::size, size)
                        .with(RstreamSpec::transfers, option(command, "-C"))
                        .with(RstreamSpec::iters, option(command, "-I")));
        run.finish();

        List<Integer> recorded = lines.stream()
                .takeWhile(line -> !line.endsWith(" more ..."))
                .filter(line -> line.matches(".* A>B RC .* imm=.*"))
                .map(line -> Integer.parseUnsignedInt(line.replaceAll(".* imm=0x(\\w+).*", "$1"), 16))
                .toList();
        List<Integer> ours = run.rcSentBy("h1").stream()
                .filter(sent -> sent.opcode().hasImmediate())
                .map(sent -> sent.packet().immediate)
                .toList();
        // Which side's DISCONNECT goes first is a race.
        assertThat(ours)
                .startsWith(
                        recorded.stream().filter(word -> word != 0xe000_0000).toArray(Integer[]::new));
    }

    private static int option(String command, String flag) {
        return Integer.parseInt(command.replaceAll(".*" + flag + " (\\d+).*", "$1"));
    }
}
