package io.rdmasim.analysis.evidence;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One occurrence of a problem, and what can be said about it. */
public final class Occurrence {
    private final Problem problem;
    private final Place place;
    private final List<Statement> statements = new ArrayList<>();
    private long waitNanos;
    private long count = 1;

    public Occurrence(Problem problem, Place place) {
        this.problem = problem;
        this.place = place;
    }

    public Occurrence shown(String text) {
        return say(Statement.Basis.SHOWN, text);
    }

    public Occurrence inferred(String text) {
        return say(Statement.Basis.INFERRED, text);
    }

    public Occurrence notShown(String text) {
        return say(Statement.Basis.NOT_SHOWN, text);
    }

    /** Sets the time that was lost. The longest waits are the examples that a report gives. */
    public Occurrence waited(long nanos) {
        waitNanos = nanos;
        return this;
    }

    /** Makes this stand for several occurrences, which its statements sum up. */
    public Occurrence times(long occurrences) {
        count = occurrences;
        return this;
    }

    public Problem problem() {
        return problem;
    }

    public Place place() {
        return place;
    }

    /** Returns the facts, then the inferences, then the gaps. */
    public List<Statement> statements() {
        return statements.stream()
                .sorted(Comparator.comparing(Statement::basis))
                .toList();
    }

    public long waitNanos() {
        return waitNanos;
    }

    public long count() {
        return count;
    }

    private Occurrence say(Statement.Basis basis, String text) {
        statements.add(new Statement(basis, text));
        return this;
    }
}
