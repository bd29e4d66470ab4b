package io.rdmasim.formats.run;

import static io.rdmasim.api.Time.NANOSECOND;

import io.rdmasim.analysis.Finding;
import io.rdmasim.analysis.Invariant;
import java.util.LinkedHashMap;
import java.util.Map;

/** Findings and invariants as a run's summary holds them. */
public final class FindingJson {
    private FindingJson() {}

    public static Map<String, Object> of(Finding finding) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("kind", finding.kind().toString());
        json.put("count", finding.count());
        json.put("message", finding.message());
        json.put("evidence", finding.evidence().stream().map(FindingJson::of).toList());
        return json;
    }

    static Map<String, Object> of(Invariant.Check check) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("name", check.invariant().metric());
        json.put("violations", check.violations());
        json.put("message", check.message());
        return json;
    }

    private static Map<String, Object> of(Finding.Evidence evidence) {
        Map<String, Object> json = new LinkedHashMap<>();
        json.put("time_ns", evidence.time() / NANOSECOND);
        json.put("node", evidence.node());
        json.put("observed", evidence.observed());
        json.putAll(evidence.values());
        return json;
    }
}
