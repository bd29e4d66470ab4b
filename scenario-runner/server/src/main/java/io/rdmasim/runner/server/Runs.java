package io.rdmasim.runner.server;

import io.rdmasim.formats.scenario.AppClasses;
import io.rdmasim.kafka.Bus;
import io.rdmasim.kafka.RunTopics;
import io.rdmasim.runtime.recorded.RecordedRun;
import jakarta.inject.Singleton;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Opens the broker's runs for requests. */
@Singleton
public class Runs {
    static final String TEXT = "text/plain; charset=utf-8";

    /** Limits the requests that {@link #inTurn} runs at once, because each can need the memory of a whole fabric. */
    private final Semaphore heavyWork = new Semaphore(2, true);

    private final Bus bus;
    private final String classpath;

    Runs(Bus bus, @ConfigProperty(name = "rdmasim.classpath") Optional<String> classpath) {
        this.bus = bus;
        this.classpath = classpath.orElse("");
    }

    /**
     * Returns the whole id of the run that an id or the start of one means, or throws if there is none. For a whole id
     * the check is cheap enough for a page that polls.
     */
    String existing(String id) {
        return bus.topicsOf(id).isKnown(bus) ? id : RunTopics.completeId(bus, id);
    }

    RecordedRun open(String id) {
        return bus.openRun(existing(id));
    }

    /** Returns the app classes that the server was started with. A request cannot add any. */
    AppClasses classes() {
        return AppClasses.of(classpath, AppClasses.VARIABLE);
    }

    <T> T inTurn(String id, Function<RecordedRun, T> work) {
        heavyWork.acquireUninterruptibly();
        try {
            return work.apply(open(id));
        } finally {
            heavyWork.release();
        }
    }
}
