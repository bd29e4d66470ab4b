package io.rdmasim.system;

import io.rdmasim.analysis.RunResult;
import io.rdmasim.formats.codec.ObservationCodec;
import io.rdmasim.formats.run.Outcome;
import io.rdmasim.formats.run.RunListener;
import io.rdmasim.formats.scenario.ScenarioFile;
import io.rdmasim.local.LocalRun;
import io.rdmasim.sim.event.Observation;
import io.rdmasim.sim.observe.Detail;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.zip.CRC32;

/** All that a run gives: its result, and a hash of every recorded event and captured byte, in order. */
record Trace(RunResult result, long observations, long hash) {
    static Trace onThreads(ScenarioFile file, int threads) {
        return of(file, listener -> LocalRun.run(file.scenario(), capturing(file), threads, listener));
    }

    static Detail capturing(ScenarioFile file) {
        return new Detail(new BitSet(), everyNode(file));
    }

    static BitSet everyNode(ScenarioFile file) {
        BitSet all = new BitSet();
        all.set(0, file.scenario().topology().nodes().size());
        return all;
    }

    static Trace of(ScenarioFile file, Function<RunListener, Outcome> execution) {
        CRC32 hash = new CRC32();
        AtomicLong count = new AtomicLong();
        Outcome outcome = execution.apply(new RunListener() {
            @Override
            public void observed(Observation observation) {
                count.incrementAndGet();
                hash.update(ObservationCodec.encode(List.of(observation), false).toByteArray());
            }

            @Override
            public void reached(long time) {}
        });
        return new Trace(
                RunResult.of(file.scenario(), file.expectations(), outcome.tally()), count.get(), hash.getValue());
    }
}
