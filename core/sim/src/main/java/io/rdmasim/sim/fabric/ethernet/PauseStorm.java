package io.rdmasim.sim.fabric.ethernet;

import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.event.FabricEvent;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.wire.TrafficClass;

/** A port of an adapter or a switch that pauses its neighbour without end, however empty its buffer is. */
public final class PauseStorm {
    private final Node node;
    private final Port port;
    private final int priorities;
    private final Timer renew;

    /** Starts a storm. {@code priorities} has a bit for each priority, and {@code fault} is the fault's place in the scenario. */
    public PauseStorm(Node node, Port port, int priorities, int fault) {
        this.node = node;
        this.port = port;
        this.priorities = priorities;
        renew = node.hardwareClock().timer(this::pause);
        node.recorder()
                .emit(new FabricEvent.PauseStorm(
                        node.now(), node.id(), port.number(), TrafficClass.describe(priorities), fault));
        if (node instanceof EthernetSwitch owner) {
            owner.buffer(port.number()).storms.add(this);
        }
        pause();
    }

    /** Ends the storm. The neighbour resumes when the last pause has expired. */
    public void end() {
        renew.cancel();
        if (node instanceof EthernetSwitch owner) {
            owner.buffer(port.number()).storms.remove(this);
        }
    }

    boolean pauses(int priority) {
        return (priorities >> priority & 1) == 1;
    }

    private void pause() {
        renew.arm(PauseFrames.pause(node, port, priorities));
    }
}
