package io.rdmasim.sim.scenario.app;

import static io.rdmasim.api.Time.MILLISECOND;
import static io.rdmasim.api.Time.SECOND;

import io.rdmasim.sim.apps.Backoff;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.WordOr;
import java.util.OptionalLong;

/** The key {@code reconnect} of a built-in app. */
public record ReconnectSpec(
        @Key(
                unit = Unit.TIME,
                absent =
                        "`1s` for `client` and `striped-write`, `10ms` for the tools, `reconnect_delay` for `nvmeof-host`",
                doc = "The wait before the first retry.")
        OptionalLong delay,

        @Key(fallback = "1", min = 1, max = 1000, doc = "The factor by which each further wait grows.")
        double backoff,

        @Key(unit = Unit.TIME, absent = "`60s`, or `delay` if that is longer", doc = "The longest wait.")
        OptionalLong maxDelay,

        @Key(
                fallback = "0",
                min = 0,
                max = 1,
                doc = "The fraction by which a wait may be shorter or longer, at random. With `full`, a wait is"
                        + " anywhere from 0 to its whole length. With `decorrelated`, it is anywhere from `delay` to"
                        + " three times the last wait.")
        WordOr<Jitter, Double> jitter,

        @Key(min = 0, absent = "no limit", doc = "How many retries in a row are made. With `0` there is none.")
        OptionalLong attempts) {
    static final String DOC = "Sets the waits between attempts to connect; see [`reconnect`](#reconnect).";

    /** The ways to spread waits that are not given by a fraction. */
    public enum Jitter {
        FULL,
        DECORRELATED
    }

    Backoff forTool() {
        return withUsualDelay(10 * MILLISECOND);
    }

    Backoff withUsualDelay(long usual) {
        long first = delay.orElse(usual);
        Backoff.Jitter spread = jitter.word()
                .map(word -> switch (word) {
                    case FULL -> Backoff.Jitter.FULL;
                    case DECORRELATED -> Backoff.Jitter.DECORRELATED;
                })
                .orElse(Backoff.Jitter.PROPORTIONAL);
        return new Backoff(
                first,
                backoff,
                maxDelay.orElse(Math.max(first, 60 * SECOND)),
                spread,
                jitter.value().orElse(0.0),
                attempts.orElse(Long.MAX_VALUE));
    }
}
