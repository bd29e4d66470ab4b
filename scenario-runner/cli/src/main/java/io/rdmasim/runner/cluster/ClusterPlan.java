package io.rdmasim.runner.cluster;

import io.rdmasim.formats.programs.ProgramDirs;
import io.rdmasim.kafka.Role;
import java.util.Map;

/** What a local cluster consists of. {@code withRunner} adds scenario-runner's REST API. */
public record ClusterPlan(
        Map<Role, Integer> services,
        boolean freePorts,
        boolean withRunner,
        String classpath,
        ProgramDirs programDirs) {}
