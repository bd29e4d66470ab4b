package io.rdmasim.sim.conformance;

import static io.rdmasim.api.Time.MICROSECOND;
import static io.rdmasim.sim.rig.Parts.ON_ROCE;
import static io.rdmasim.sim.rig.Parts.all;
import static io.rdmasim.sim.rig.Parts.device;
import static io.rdmasim.sim.rig.Parts.drop;
import static io.rdmasim.sim.rig.Parts.hostLatency;
import static io.rdmasim.sim.rig.Parts.machines;
import static io.rdmasim.sim.rig.Parts.seed;
import static io.rdmasim.sim.rig.Parts.set;
import static io.rdmasim.sim.rig.Parts.star;

import io.rdmasim.api.AppContext;
import io.rdmasim.api.Device;
import io.rdmasim.api.ProtectionDomain;
import io.rdmasim.api.QpCapacity;
import io.rdmasim.api.QpInit;
import io.rdmasim.api.QpType;
import io.rdmasim.sim.event.Event;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.event.PacketEvent;
import io.rdmasim.sim.event.TextEvent;
import io.rdmasim.sim.fabric.FabricSettings;
import io.rdmasim.sim.host.verbs.DeviceModel;
import io.rdmasim.sim.rig.Part;
import io.rdmasim.sim.rig.Rig;
import io.rdmasim.sim.rig.TraceLines;
import io.rdmasim.sim.scenario.fault.DropFault;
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

    private final Rig rig;

    private boolean losesResponse;

    Stage(long seed, Part... parts) {
        rig = new Rig(
                star(2),
                ON_ROCE,
                set(FabricSettings::mtu, 1024),
                hostLatency(100 * MICROSECOND),
                seed(seed),
                machines(device(DeviceModel.RXE)),
                all(parts));
        // As in the recordings, B's queue pairs are numbered apart from A's, so that a mix-up of the two shows.
        Device device = process(Side.B).device();
        ProtectionDomain pd = device.allocPd();
        QpInit init = QpInit.of(QpType.RC, device.createCq(1), QpCapacity.of(1, 1));
        IntStream.range(0, 0x400).forEach(unused -> pd.createQp(init).destroy());
    }

    long now() {
        return rig.now();
    }

    /** The response that follows B's first is lost on its way. */
    void loseSecondResponse() {
        losesResponse = true;
    }

    void runUntil(long time) {
        if (losesResponse && rig.runUntil(time, () -> packets().stream().anyMatch(seen -> seen.from() == Side.B))) {
            losesResponse = false;
            rig.inject(drop(PacketKind.RC_READ_RESPONSE).on("h1").with(DropFault::count, 1));
        }
        rig.runUntil(time);
    }

    void run(long duration) {
        runUntil(now() + duration);
    }

    AppContext process(Side side) {
        return rig.startProcess(side.host);
    }

    void exit(Side side) {
        rig.host(side.host).stopApps();
    }

    /** As a capture at A on UDP port 4791 would have them, with times from the start of the run. */
    List<Recording.Seen> packets() {
        List<Recording.Seen> packets = new ArrayList<>();
        for (Observation observation : rig.observations()) {
            if (observation instanceof Observation.Capture frame && frame.bytes()[13] == 0) {
                Side from = frame.node() == 0 ? Side.A : Side.B;
                packets.add(new Recording.Seen(
                        frame.time() + (from == Side.A ? 0 : ONE_WAY), from, PacketDecoder.roce(frame.bytes())));
            }
        }
        // What was lost on the way did not reach the capture.
        rig.events("leaf0", PacketEvent.Dropped.class).stream()
                .map(PacketEvent.Dropped::headers)
                .filter(drop -> drop.kind() == PacketKind.RC_READ_RESPONSE)
                .forEach(drop -> packets.remove(packets.stream()
                        .filter(seen -> seen.from() == Side.B && seen.packet().psn == drop.psn())
                        .findFirst()
                        .orElseThrow()));
        packets.sort(Comparator.comparingLong(Recording.Seen::time));
        return packets;
    }

    List<String> output(Side side) {
        return rig.events(side.host, TextEvent.class).stream()
                .map(TextEvent::text)
                .filter(text -> !text.isEmpty())
                .toList();
    }

    List<String> trace(Side side) {
        return rig.events(side.host, Event.class).stream()
                .map(TraceLines::of)
                .filter(line -> line.startsWith("icm_") || line.startsWith("rdma_cm.raised"))
                .map(line -> line.replaceFirst("rdma_cm.raised.* event=(\\w+) status=", "raised $1 "))
                .toList();
    }
}
