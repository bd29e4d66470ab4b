package io.rdmasim.sim.keys;

import java.util.Map;

/** Keys whose record is known only once the scenario is resolved. Each value is YAML. */
public record Values(Map<String, String> byKey) {}
