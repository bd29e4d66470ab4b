package io.rdmasim.sim.apps;

import io.rdmasim.api.MemoryRegion;
import io.rdmasim.api.QueuePair;

/** A connection's queue pair and its memory. */
record Endpoint(QueuePair qp, MemoryRegion buffer) {}
