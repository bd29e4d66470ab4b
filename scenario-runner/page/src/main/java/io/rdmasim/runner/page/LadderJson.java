package io.rdmasim.runner.page;

import io.rdmasim.analysis.explain.Ladder;
import io.rdmasim.api.Time;
import java.util.List;

/** A ladder diagram. */
public record LadderJson(String active, String passive, List<Rung> rungs) {
    /** One message or note. The components are those of {@link Ladder.Rung}. */
    public record Rung(double timeS, Ladder.Place place, String text, String lost, boolean data) {}

    public static LadderJson of(Ladder ladder) {
        return new LadderJson(
                ladder.active(),
                ladder.passive(),
                ladder.rungs().stream()
                        .map(rung -> new Rung(
                                Time.toSeconds(rung.time()), rung.place(), rung.text(), rung.lost(), rung.data()))
                        .toList());
    }

    /** Keeps at most {@code count} rungs, of which half precede {@code timeS}. */
    LadderJson around(double timeS, int count) {
        int at = (int) rungs.stream().filter(rung -> rung.timeS < timeS).count();
        int first = Math.max(0, at - count / 2);
        return new LadderJson(active, passive, rungs.subList(first, Math.min(rungs.size(), first + count)));
    }
}
