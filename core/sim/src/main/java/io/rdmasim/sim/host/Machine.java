package io.rdmasim.sim.host;

import io.rdmasim.sim.host.os.Costs;
import io.rdmasim.sim.host.sa.PathCaching;
import io.rdmasim.sim.host.verbs.DeviceModel;

/** What a scenario says of one host. */
public record Machine(DeviceModel device, Costs costs, PathCaching pathCaching) {}
