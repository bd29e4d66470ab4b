# The schemas of the answers that are built as maps. The rest of /q/openapi is derived from the resource classes.
# A name here must differ from the simple name of every record that a route returns.
openapi: 3.1.0
components:
  schemas:
    Run:
      type: object
      required: [run_id, state, simulated_s, duration_s, rounds]
      properties:
        run_id: {type: string}
        state: {type: string, enum: [running, finished, failed]}
        simulated_s: {type: number, description: How far the run has come.}
        duration_s: {type: number}
        rounds: {type: integer, format: int64}
        paused: {type: boolean, description: Absent once the run has finished.}
        pace: {type: number, description: 'Simulated seconds per second, or 0 for no limit. Absent once the run has finished.'}
        stopped: {type: boolean, description: Whether a finished run was ended early.}
        planned_duration_s: {type: number, description: "The duration that a finished run's scenario gave."}
        error: {type: string, description: Why the run has failed.}
        summary: {$ref: '#/components/schemas/RunSummary'}
    RunSummary:
      type: object
      description: The results of a run that has finished.
      required: [seed, digest, passed, metrics, expectations, findings]
      properties:
        seed: {type: integer, format: int64}
        digest: {type: string}
        passed: {type: boolean}
        metrics: {type: object, additionalProperties: {type: number}}
        expectations: {type: array, items: {$ref: '#/components/schemas/Verdict'}}
        findings: {type: array, items: {$ref: '#/components/schemas/Finding'}}
    Verdict:
      type: object
      required: [metric, expected, actual, passed]
      properties:
        metric: {type: string}
        expected: {type: string}
        actual: {type: number}
        passed: {type: boolean}
    Finding:
      type: object
      required: [kind, count, message, evidence]
      properties:
        kind: {type: string}
        count: {type: integer, format: int64}
        message: {type: string}
        evidence:
          type: array
          items:
            type: object
            required: [time_ns, node, observed]
            properties:
              time_ns: {type: integer, format: int64}
              node: {type: string}
              observed: {type: string}
            additionalProperties: true
    Event:
      type: object
      description: The further fields depend on the type, and docs/events.md lists them.
      required: [time_ns, node, type]
      properties:
        time_ns: {type: integer, format: int64}
        node: {type: string}
        type: {type: string}
      additionalProperties: {type: [integer, string]}
    Explanation:
      type: object
      required: [failures, causes, findings]
      properties:
        failures: {type: integer}
        causes: {type: array, items: {$ref: '#/components/schemas/ExplainedCause'}}
        findings: {type: array, items: {$ref: '#/components/schemas/Finding'}}
    ExplainedCause:
      type: object
      required: [kind, summary, count, symptoms, mechanisms, remedies, examples]
      properties:
        kind: {type: string}
        fault: {type: integer, description: "The position in the scenario's list of faults, if a fault is the cause."}
        step: {type: string, description: The step of a rolling fault.}
        summary: {type: string}
        count: {type: integer}
        symptoms: {type: object, additionalProperties: {type: integer}}
        mechanisms: {type: array, items: {type: string}}
        remedies: {type: array, items: {type: string}}
        examples: {type: array, items: {$ref: '#/components/schemas/ExplainedFailure'}}
    ExplainedFailure:
      type: object
      required: [time_ns, node, symptom, detail, chain]
      properties:
        time_ns: {type: integer, format: int64}
        node: {type: string}
        symptom: {type: string}
        detail: {type: string}
        chain: {type: array, items: {type: string}, description: 'The causes, from the failure back to its root.'}
