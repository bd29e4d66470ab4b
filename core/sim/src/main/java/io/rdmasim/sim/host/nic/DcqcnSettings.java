package io.rdmasim.sim.host.nic;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.wire.TrafficClass;

/** The parameters of DCQCN, with the names, units and defaults that mlxconfig shows for a ConnectX adapter. */
public record DcqcnSettings(
        @Key(
                fallback = "255",
                min = 0,
                max = TrafficClass.ALL_PRIORITIES,
                doc = "A bit for each priority in which the adapter runs DCQCN.")
        int roceCcPrioMask,

        @Key(fallback = "4us", unit = Unit.MICROSECONDS, doc = "The least time between two CNPs for one queue pair.")
        long minTimeBetweenCnps,

        @Key(fallback = "48", min = 0, max = 63, doc = "The DSCP of a CNP, by which the switches queue it.")
        int cnpDscp,

        @Key(
                name = "cnp_802p_prio",
                fallback = "6",
                min = 0,
                max = TrafficClass.PRIORITIES - 1,
                doc = "The priority in which the adapter sends a CNP.")
        int cnpPriority,

        @Key(
                fallback = "0",
                min = 0,
                doc =
                        "The rate and the target, in Mb/s, when a CNP finds the queue pair unlimited. `0` means 85% of the line rate.")
        int rateToSetOnFirstCnp,

        @Key(
                fallback = "4us",
                unit = Unit.MICROSECONDS,
                min = 1,
                doc = "The rate is cut once at the end of each such period in which a CNP came.")
        long rateReduceMonitorPeriod,

        @Key(
                fallback = "11",
                min = 10,
                max = 11,
                doc = "A cut takes alpha / 2^`rpg_gd` of the rate, where alpha runs from 0 to 1,024.")
        int rpgGd,

        @Key(fallback = "50", min = 0, max = 100, doc = "A cut leaves at least this percentage of the rate.")
        int rpgMinDecFac,

        @Key(fallback = "1", min = 1, doc = "The lowest rate, in Mb/s.")
        int rpgMinRate,

        @Key(fallback = "0", min = 0, doc = "The rate, in Mb/s, at which the limit is lifted. `0` means the line rate.")
        int rpgMaxRate,

        @Key(fallback = "1023", min = 1, max = 1023, doc = "Alpha at the first CNP.")
        int initialAlphaValue,

        @Key(
                fallback = "1019",
                min = 0,
                max = 1023,
                doc = "Each update keeps this many 1,024ths of alpha, and adds the rest of 1,024 if a CNP came.")
        int dceTcpG,

        @Key(fallback = "1us", unit = Unit.MICROSECONDS, min = 1, doc = "The time between updates of alpha.")
        long dceTcpRtt,

        @Key(
                fallback = "false",
                doc =
                        "Whether every cut sets the target to the rate before it. Otherwise only the first cut after an increase does.")
        boolean clampTgtRate,

        @Key(
                fallback = "true",
                doc = "Whether the first cut after an increase by the timer sets the target, as the first cut after"
                        + " an increase by the byte counter always does.")
        boolean clampTgtRateAfterTimeInc,

        @Key(
                fallback = "300us",
                unit = Unit.MICROSECONDS,
                min = 1,
                doc = "The rate rises each time that this passes without a cut.")
        long rpgTimeReset,

        @Key(
                fallback = "32767",
                min = 0,
                doc =
                        "The rate also rises each time that this many units of 64 bytes are sent without a cut. `0` switches that off.")
        int rpgByteReset,

        @Key(
                fallback = "1",
                min = 1,
                max = 31,
                doc = "How many increases fast recovery has, and how many additive increase has after it.")
        int rpgThreshold,

        @Key(fallback = "5", min = 1, doc = "What a step of additive increase adds to the target, in Mb/s.")
        int rpgAiRate,

        @Key(
                fallback = "50",
                min = 1,
                doc =
                        "What the first step of hyper increase adds to the target, in Mb/s. The second adds twice that, and so on.")
        int rpgHaiRate) {}
