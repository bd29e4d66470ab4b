package io.rdmasim.sim.host.nic;

import io.rdmasim.api.Time;
import io.rdmasim.sim.event.FlowEvent;
import io.rdmasim.sim.observe.Recorder;

/**
 * The reaction point of DCQCN for one queue pair. Its timers tick far more often than a slow flow sends, so they are no events:
 * each call first catches up with them. Rates are in Mb/s.
 */
public final class RateLimiter {
    private static final double ALPHA_ONE = 1024;
    private static final int BYTE_RESET_UNIT = 64;

    /** The part of the line rate at which a limit starts, unless {@code rate_to_set_on_first_cnp} is set. */
    private static final double FIRST_SHARE = 0.85;

    private final Dcqcn dcqcn;
    private final DcqcnSettings settings;
    private final int qpn;

    private boolean limiting;
    private double rate;
    private double target;

    private double alpha;
    private long alphaUpdatedAt;
    private boolean cnpSinceUpdate;

    /** The start of the first monitor period. */
    private long limitedAt;

    private long cutAt = Time.NEVER;
    private long increaseAt = Time.NEVER;
    private long bytesSinceIncrease;

    /** The increases since the last cut. */
    private int steps;

    /** Whether the next cut sets the target. Otherwise a run of cuts keeps the target that the first one left. */
    private boolean clamps;

    private long lastSentAt;
    private int lastBytes;

    // These are only for the record.
    private final long since;
    private long until;
    private long cnps;
    private long held;

    RateLimiter(Dcqcn dcqcn, int qpn) {
        this.dcqcn = dcqcn;
        this.qpn = qpn;
        settings = dcqcn.settings;
        since = dcqcn.recorder.now();
    }

    void cnpReceived() {
        long now = catchUp();
        cnps++;
        until = Math.max(until, now);
        if (limiting) {
            updateAlpha(now);
            cnpSinceUpdate = true;
        } else {
            startLimiting(now);
        }
        long period = settings.rateReduceMonitorPeriod();
        cutAt = now + period - (now - limitedAt) % period;
    }

    /** Returns 0 if a packet may leave now, or else how long to wait before asking again. */
    long delay() {
        long now = catchUp();
        long due =
                limiting ? Math.min(increaseAt, lastSentAt + (long) (lastBytes * 8.0 * Time.MICROSECOND / rate)) : now;
        if (due <= now) {
            return 0;
        }
        // A requester and a responder may wait at once, and their common time counts once.
        held += Math.max(0, due - Math.max(now, until));
        until = Math.max(until, due);
        return due - now;
    }

    void sent(int bytes) {
        lastSentAt = dcqcn.recorder.now();
        lastBytes = bytes;
        bytesSinceIncrease += bytes;
        if (limiting
                && settings.rpgByteReset() > 0
                && bytesSinceIncrease >= (long) settings.rpgByteReset() * BYTE_RESET_UNIT) {
            bytesSinceIncrease = 0;
            clamps = true;
            increase();
        }
    }

    void record() {
        Recorder recorder = dcqcn.recorder;
        recorder.emit(new FlowEvent.RateLimited(recorder.now(), recorder.node(), qpn, cnps, held, since, until));
    }

    /** Makes the cuts and the increases that are due, and returns the time. */
    private long catchUp() {
        long now = dcqcn.recorder.now();
        while (Math.min(cutAt, increaseAt) <= now) {
            if (cutAt <= increaseAt) {
                cut();
            } else {
                increaseAt += settings.rpgTimeReset();
                clamps |= settings.clampTgtRateAfterTimeInc();
                increase();
            }
        }
        return now;
    }

    private void startLimiting(long now) {
        limiting = true;
        limitedAt = now;
        rate = settings.rateToSetOnFirstCnp() == 0
                ? FIRST_SHARE * lineRate()
                : Math.min(lineRate(), settings.rateToSetOnFirstCnp());
        target = rate;
        alpha = settings.initialAlphaValue();
        alphaUpdatedAt = now;
        cnpSinceUpdate = false;
        restartIncreases(now);
    }

    private void cut() {
        updateAlpha(cutAt);
        target = clamps ? rate : Math.min(target, lineRate());
        double kept = Math.max(1 - alpha / (1 << settings.rpgGd()), settings.rpgMinDecFac() / 100.0);
        rate = Math.max(settings.rpgMinRate(), rate * kept);
        restartIncreases(cutAt);
        cutAt = Time.NEVER;
    }

    private void restartIncreases(long time) {
        increaseAt = time + settings.rpgTimeReset();
        bytesSinceIncrease = 0;
        steps = 0;
        clamps = settings.clampTgtRate();
    }

    /** Takes one step of fast recovery, additive increase or hyper increase. The steps of the last grow, as in QCN. */
    private void increase() {
        int hyperSteps = ++steps - 2 * settings.rpgThreshold();
        if (hyperSteps > 0) {
            target += (double) hyperSteps * settings.rpgHaiRate();
        } else if (steps > settings.rpgThreshold()) {
            target += settings.rpgAiRate();
        }
        rate = Math.max(settings.rpgMinRate(), (rate + target) / 2);
        if (rate >= (settings.rpgMaxRate() == 0 ? lineRate() : settings.rpgMaxRate()) && cutAt == Time.NEVER) {
            limiting = false;
            increaseAt = Time.NEVER;
        }
    }

    private void updateAlpha(long time) {
        long periods = (time - alphaUpdatedAt) / settings.dceTcpRtt();
        if (periods > 0) {
            double kept = settings.dceTcpG() / ALPHA_ONE;
            alpha = (kept * alpha + (cnpSinceUpdate ? ALPHA_ONE - settings.dceTcpG() : 0))
                    * StrictMath.pow(kept, periods - 1.0);
            alphaUpdatedAt += periods * settings.dceTcpRtt();
            cnpSinceUpdate = false;
        }
    }

    private double lineRate() {
        return dcqcn.port.rate().bitsPerSecond() / 1e6;
    }
}
