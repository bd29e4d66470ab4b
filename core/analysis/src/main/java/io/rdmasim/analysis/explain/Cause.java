package io.rdmasim.analysis.explain;

import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One link of a chain of causes. Its description is built on demand, because few chains are ever shown.
 *
 * @param mechanism a short, stable name for what happened
 * @param advice empty if this link suggests none
 */
public record Cause(
        Root root,
        String mechanism,
        Supplier<String> words,
        Supplier<String> advice,
        @Nullable Cause next) {
    static final Cause UNKNOWN =
            new Cause(Root.UNKNOWN, "unknown", () -> "of something that the record does not show", () -> "", null);

    static Cause root(String kind, String summary, Supplier<String> words) {
        return root(Root.of(kind, summary), words);
    }

    static Cause root(Root root, Supplier<String> words) {
        return new Cause(root, root.kind(), words, () -> "", null);
    }

    /** Returns a root cause whose description is its summary. */
    static Cause root(String kind, String summary) {
        return root(Root.of(kind, summary));
    }

    static Cause root(Root root) {
        return root(root, root::summary);
    }

    /** Returns a new first link, which has this link as its cause. */
    Cause ledTo(String effect, Supplier<String> description) {
        return new Cause(root, effect, description, () -> "", this);
    }

    /** Marks this link as one that fits the record but that no recorded identity proves. */
    Cause inferred() {
        return new Cause(root, mechanism, () -> words.get() + " (inferred)", advice, next);
    }

    Cause remedy(Remedy remedy, Object... values) {
        return new Cause(root, mechanism, words, () -> remedy.text(values), next);
    }

    Cause remedy(String text) {
        return new Cause(root, mechanism, words, () -> text, next);
    }

    /** Returns what would have prevented this link, or an empty string. */
    public String remedy() {
        return advice.get();
    }

    /** Tells whether a fault, a dropped packet or a deadlock is in the chain, and not only what apps chose to do. */
    boolean involvesFaultOrLoss() {
        return root.fault() >= 0
                || chain().anyMatch(
                                link -> link.mechanism.equals(PacketCauses.DROPPED) || link.mechanism.equals("held"));
    }

    boolean isKnown() {
        return !root.equals(Root.UNKNOWN);
    }

    /** Returns the links from this one to the root. */
    public Stream<Cause> chain() {
        return Stream.iterate(this, Objects::nonNull, Cause::next);
    }
}
