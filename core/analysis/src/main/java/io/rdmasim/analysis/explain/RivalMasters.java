package io.rdmasim.analysis.explain;

import io.rdmasim.analysis.explain.Failure.Symptom;
import io.rdmasim.sim.event.SubnetEvent;
import java.util.List;

/** The subnet managers that are master beside an earlier one at the end of the run, in a fabric that is cabled as one. */
final class RivalMasters implements Rule {
    @Override
    public void apply(Inquiry inquiry, Failures failures) {
        History history = inquiry.history();
        long end = history.lastTime();
        List<SubnetEvent.ManagerStateChanged> masters = inquiry.managers().mastersAt(end);
        for (SubnetEvent.ManagerStateChanged rival : masters) {
            masters.stream()
                    .filter(master -> inquiry.outages()
                            .ofCabling(master.node(), rival.node())
                            .isEmpty())
                    .findFirst()
                    .filter(first -> !first.equals(rival))
                    .ifPresent(first -> failures.report(
                            Symptom.RIVAL_MASTER,
                            "",
                            rival,
                            () -> inquiry.subnet()
                                    .ofRivalry(first.node(), rival.node(), rival.time(), end)
                                    .orElse(Cause.UNKNOWN)
                                    .ledTo(
                                            "two-masters",
                                            () -> "%s and %s were both master at the end, the second since %s"
                                                    .formatted(
                                                            history.name(first),
                                                            history.name(rival),
                                                            Quantities.at(rival.time())))));
        }
    }
}
