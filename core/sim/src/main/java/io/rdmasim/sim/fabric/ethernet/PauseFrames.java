package io.rdmasim.sim.fabric.ethernet;

import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.observe.Recorder;
import io.rdmasim.sim.wire.EthernetFrame;
import io.rdmasim.sim.wire.Pause;
import io.rdmasim.sim.wire.PortState;
import io.rdmasim.sim.wire.TrafficClass;

/** Sends PFC frames, which go ahead of all queues. Each method takes a set of priorities, with one bit for each. */
final class PauseFrames {
    private PauseFrames() {}

    /** Pauses the neighbour for as long as one frame can. Returns half that time, after which the pause should be renewed. */
    static long pause(Node node, Port port, int priorities) {
        Pause pause = new Pause(priorities, Pause.LONGEST);
        if (port.state() != PortState.DOWN) {
            node.recorder().count(Counter.PFC_PAUSES);
            send(node, port, pause);
        }
        return pause.duration(port.rate()) / 2;
    }

    static void resume(Node node, Port port, int priorities) {
        send(node, port, new Pause(priorities, 0));
    }

    private static void send(Node node, Port port, Pause pause) {
        Recorder recorder = node.recorder();
        boolean ofSwitch = node.spec().isSwitch();
        EthernetFrame frame = pause.from(Addresses.mac(node.id(), ofSwitch ? 0 : port.number()));
        if (recorder.isTracing()) {
            recorder.emit(new FabricEvent.PfcPause(
                    node.now(), node.id(), port.number(), TrafficClass.describe(pause.priorities()), pause.quanta()));
        }
        if (recorder.isCapturing() && !ofSwitch) {
            recorder.capture(frame.encode());
        }
        port.transmit(frame);
    }
}
