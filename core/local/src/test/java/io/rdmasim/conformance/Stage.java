package io.rdmasim.conformance;

import static io.rdmasim.api.Time.MICROSECOND;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.Device;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.formats.run.EventText;
import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.SteppedRun;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.TextEvent;
import io.rdmasim.sim.wire.PacketDecoder;
import io.rdmasim.sim.wire.PacketKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Two simulated hosts with Soft-RoCE, set up as those of the recordings. */
final class Stage {
    /** From one host to the other. It is longer than a burst of packets takes to leave, as it was in the recordings. */
    private static final long ONE_WAY = 200 * MICROSECOND;

    private final SteppedRun run;

    private boolean losesResponse;

    Stage(long seed, String moreYaml) {
        this(seed, "", moreYaml);
    }

    /** {@code machine} is one more entry for the scenario's list of machines, or empty. */
    Stage(long seed, String machine, String moreYaml) {
        String yaml = """
                seed: %d
                fabric: {topology: 'star:2', link_layer: roce, mtu: 1024, timing: {host: 100us}}
                machines: [{device: rxe}, %s]
                %s
                """.formatted(seed, machine, moreYaml);
        run = new SteppedRun(ScenarioFile.parse(yaml, "1h", AppClasses.NOT_NEEDED));
        // As in the recordings, B's queue pairs are numbered apart from A's, so that a mix-up of the two shows.
        Device device = process(Side.B).device();
        ProtectionDomain pd = device.allocPd();
        QpInit init = QpInit.of(QpType.RC, device.createCq(1), QpCapacity.of(1, 1));
        IntStream.range(0, 0x400).forEach(unused -> pd.createQp(init).destroy());
    }

    long now() {
        return run.now();
    }

    /** The response that follows B's first is lost on its way. */
    void loseSecondResponse() {
        losesResponse = true;
    }

    void runUntil(long time) {
        if (losesResponse && run.runUntil(time, () -> packets().stream().anyMatch(seen -> seen.from() == Side.B))) {
            losesResponse = false;
            run.inject(run.file().fault("{do: drop, hosts: h1, packets: rc.read_response, count: 1}", now()));
        }
        run.runUntil(time);
    }

    void run(long duration) {
        runUntil(now() + duration);
    }

    AppContext process(Side side) {
        return run.process(side.host);
    }

    void exit(Side side) {
        run.host(side.host).stopApps();
    }

    /** As a capture at A on UDP port 4791 would have them, with times from the start of the run. */
    List<Recording.Seen> packets() {
        List<Recording.Seen> packets = new ArrayList<>();
        for (Observation observation : run.observations()) {
            if (observation instanceof Observation.Capture frame && frame.bytes()[13] == 0) {
                Side from = frame.node() == 0 ? Side.A : Side.B;
                packets.add(new Recording.Seen(
                        frame.time() + (from == Side.A ? 0 : ONE_WAY), from, PacketDecoder.roce(frame.bytes())));
            }
        }
        // What was lost on the way did not reach the capture.
        run.events("leaf0")
                .filter(PacketEvent.Dropped.class::isInstance)
                .map(drop -> ((PacketEvent.Dropped) drop).headers())
                .filter(drop -> drop.kind() == PacketKind.RC_READ_RESPONSE)
                .forEach(drop -> packets.remove(packets.stream()
                        .filter(seen -> seen.from() == Side.B && seen.packet().psn == drop.psn())
                        .findFirst()
                        .orElseThrow()));
        packets.sort(Comparator.comparingLong(Recording.Seen::time));
        return packets;
    }

    List<String> output(Side side) {
        return run.events(side.host)
                .filter(TextEvent.class::isInstance)
                .map(line -> ((TextEvent) line).text())
                .filter(text -> !text.isEmpty())
                .toList();
    }

    List<String> trace(Side side) {
        return run.events(side.host)
                .map(new EventText(run.file().scenario().topology())::traceLine)
                .filter(line -> line.startsWith("icm_") || line.startsWith("rdma_cm.raised"))
                .map(line -> line.replaceFirst("rdma_cm.raised.* event=(\\w+) status=", "raised $1 "))
                .toList();
    }
}
