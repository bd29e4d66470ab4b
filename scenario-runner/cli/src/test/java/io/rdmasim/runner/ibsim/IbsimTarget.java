package io.rdmasim.runner.ibsim;

import io.rdmasim.api.Time;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.formats.scenario.ScenarioText;
import io.rdmasim.sim.observe.Detail;
import io.rdmasim.sim.scenario.Scenario;
import io.rdmasim.sim.scenario.ShardBuilder;
import io.rdmasim.sim.scenario.Simulation;
import io.rdmasim.sim.scenario.UmadPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.DatagramChannel;
import java.util.Arrays;
import java.util.List;

/** Feeds control messages and MADs to a running fabric, as an attached program would. Answers go to a socket of its own. */
public final class IbsimTarget {
    private static final int DATA_AT = 16;

    private static final Scenario SCENARIO =
            ScenarioFile.of(new ScenarioText("""
            duration: 1h
            fabric: {topology: 'leaf-spine:leaves=2,spines=1,hosts=2'}
            apps: [{app: server, hosts: h1}, {app: client, hosts: h2, to: h1}]
            """, null)).scenario();

    private IbsimTarget() {}

    /** Cuts the input into datagrams. One whose first bit is set stands for a control message. */
    public static void feed(byte[] input) throws IOException {
        Simulation simulation = new ShardBuilder(SCENARIO, Detail.notableOnly()).build(node -> true);
        try (DatagramChannel channel =
                DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            InetSocketAddress own = (InetSocketAddress) channel.getLocalAddress();
            Slot slot = new Slot(0, channel);
            Control control = new Control(SCENARIO, simulation, List.of(slot), warning -> {});
            slot.open(new UmadPort(simulation, SCENARIO.topology(), 3), own);
            long now = 0;
            for (int at = 0; at < input.length; at += Slot.DATAGRAM_BYTES) {
                ByteBuffer piece = ByteBuffer.wrap(Arrays.copyOfRange(input, at, at + Slot.DATAGRAM_BYTES));
                if (piece.get(0) < 0) {
                    ByteBuffer message = piece.slice(1, Control.BYTES).order(ByteOrder.nativeOrder());
                    // A connect names the port for its answers.
                    control.answer(message.getInt(8) == 1 ? message.putInt(DATA_AT, own.getPort()) : message, own);
                } else if (slot.client() != null) {
                    slot.send(piece, slot.client());
                }
                now += 20 * Time.MILLISECOND;
                simulation.shard().runUntil(now);
                simulation.shard().alignClocks();
            }
            simulation.shard().runUntil(now + Time.SECOND);
        }
    }
}
