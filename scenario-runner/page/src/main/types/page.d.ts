// What the REST API and the report's embedded data hold.

interface FabricJson {
  names: string[];
  switches: number[];
  cables: number[];
}

type Series = Record<string, (number | null)[]>;

/** `until` is -1 if it has not ended. `port` is 0 for a fault that holds the whole node. */
type Span = [node: number, port: number, what: string, from: number, until: number];

type Blow = [fault: number, action: string, time: number, nodes: number];

interface PictureJson {
  reached_s: number;
  times: number[];
  connections: Series;
  attempts: Series;
  rejects: Series;
  drops: Series;
  recovery: Series;
  faults: Blow[];
  spans: Span[];
  abridged: boolean;
  troubles: number[];
  load: number[];
}

interface RunJson {
  run_id: string;
  state: "running" | "finished" | "failed";
  simulated_s: number;
  duration_s: number;
  paused?: boolean;
  pace?: number;
  error?: string;
  summary?: {
    seed: number;
    digest: string;
    passed: boolean;
    metrics: Record<string, number>;
    expectations: { metric: string; expected: string; actual: number; passed: boolean }[];
    findings: { kind: string; count: number; message: string }[];
  };
}

interface ExplanationJson {
  failures: number;
  causes: { summary: string; symptoms: Record<string, number>; remedies: string[]; examples: { chain: string[] }[] }[];
}

interface TableJson {
  title: string;
  columns: string[];
  rows: (string | number)[][];
}

interface ConnectionJson {
  name: string;
  peer: string;
  state: string;
  since_s: number;
  losses: number;
}

interface LadderJson {
  active: string;
  passive: string;
  rungs: { time_s: number; place: "TO_PASSIVE" | "TO_ACTIVE" | "ACTIVE" | "PASSIVE"; text: string; lost: string }[];
}

/** As much of the chart library as the page uses. */
declare class uPlot {
  constructor(options: object, data: (number | null)[][], parent: HTMLElement);
  readonly ctx: CanvasRenderingContext2D;
  readonly bbox: { left: number; top: number; width: number; height: number };
  setData(data: (number | null)[][]): void;
  setSize(size: { width: number; height: number }): void;
  valToPos(value: number, scale: string, canvasPixels: boolean): number;
  destroy(): void;
}
