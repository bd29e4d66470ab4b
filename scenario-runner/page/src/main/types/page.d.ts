// What the REST API and the report's embedded data hold.

interface FabricJson {
  names: string[];
  switches: number[];
  cables: number[];
  managers: number[];
  aggregation_nodes: number[];
}

/** `until` is -1 if it has not ended. `port` is 0 for a fault that holds the whole node. */
type Span = [node: number, port: number, what: string, from: number, until: number];

interface HarmJson {
  errors: number;
  lost: number;
  failed: number;
  unrecovered: number;
  longest_recovery_s: number;
  longest_wait_s: number;
}

interface StepJson extends HarmJson {
  fault: number;
  do: string;
  step: number;
  of: number;
  at_s: number;
  end_s: number | null;
  until_s: number;
  targets: string[];
  target_count: number;
  fewest_up: number;
  ops_per_s: Record<string, number>;
  worst: boolean;
}

interface SeriesJson {
  step_s: number;
  until_s: number;
  time_s: number[];
  columns: Record<string, number[]>;
  apps: { name: string; prefix: string }[];
  step_count: number;
  steps: StepJson[];
  worst_hosts: (HarmJson & { host: string })[];
}

interface LineJson {
  time_s: number;
  node: number;
  app: string;
  text: string;
}

interface PictureJson {
  reached_s: number;
  series: SeriesJson;
  reject_reasons: Record<string, string>;
  spans: Span[];
  abridged: boolean;
  load: number[];
  troubles: number[];
  load_is_exact: boolean;
  peak_load: number[];
  peak_troubles: number[];
  output: { first: LineJson[]; omitted: number; last: LineJson[] };
  stall?: string;
}

/** The page sets `stale` on a frame that it must ask for again. */
interface FrameJson {
  from_s: number;
  until_s: number;
  load: number[];
  troubles: number[];
  stale?: boolean;
}

interface RunJson {
  run_id: string;
  state: "running" | "finished" | "failed";
  simulated_s: number;
  duration_s: number;
  planned_duration_s?: number;
  stopped?: boolean;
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

interface ListedJson {
  run_id: string;
  state: string;
  started: string;
  simulated_s: number;
  duration_s: number;
  verdict: string;
  passed: boolean;
}

interface CausesJson {
  failures: number;
  roots: number;
  causes: {
    summary: string;
    symptoms: Record<string, number>;
    remedies: string[];
    examples: { time_s: number; node: string; connection: string; chain: string[] }[];
  }[];
}

interface TableJson {
  title: string;
  columns: string[];
  rows: (string | number)[][];
}

interface PairJson {
  host: string;
  peer: string;
}

interface ConnectionJson extends PairJson {
  name: string;
  changes: { time_s: number; state: string; lost: boolean }[];
}

interface PeersJson {
  connections: ConnectionJson[];
  pairs: PairJson[];
}

/** Only a report has a `remark`, which says what its ladder lacks. */
interface LadderJson {
  active: string;
  passive: string;
  rungs: {
    time_s: number;
    place: "TO_PASSIVE" | "TO_ACTIVE" | "ACTIVE" | "PASSIVE";
    text: string;
    lost: string;
    data: boolean;
  }[];
  remark?: string;
}

interface FaultFormJson {
  name: string;
  description: string;
  targets: string[];
  needs_manager: boolean;
  fields: { key: string; doc: string; required: boolean; usual: string; example: string; choices: string[] }[];
}

interface InjectionJson {
  at_s: number;
  refusal: string;
}

interface ReportJson {
  run: RunJson;
  explanation: CausesJson | null;
  ladders: Record<string, LadderJson>;
  hosts: PeersJson | null;
  fabric: FabricJson;
  picture: PictureJson;
  frames: FrameJson[];
}

/** Where a view gets what it shows only on demand: from the server, or from the report's own data. */
interface Source {
  frame(time: number): Promise<FrameJson>;
  peers(machine: string): Promise<PeersJson>;
  ladder(name: string): Promise<LadderJson>;
  state(node: number, time: number): Node;
  faultForm(map: FabricMap): Node | string;
}

/** As much of the chart library as the page uses. */
declare class uPlot {
  static paths: { stepped(options: { align: number }): unknown };
  constructor(options: object, data: (number | null)[][], parent: HTMLElement);
  readonly ctx: CanvasRenderingContext2D;
  readonly bbox: { left: number; top: number; width: number; height: number };
  readonly select: { left: number; width: number };
  readonly cursor: { event: MouseEvent | null };
  setData(data: (number | null)[][]): void;
  setSelect(box: { left: number; top: number; width: number; height: number }, fireHook: boolean): void;
  valToPos(value: number, scale: string, canvasPixels: boolean): number;
  posToVal(position: number, scale: string): number;
  destroy(): void;
}
