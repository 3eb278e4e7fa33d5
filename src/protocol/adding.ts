// What `harness add` and `harness list --available` give back.

/** One thing to fetch. The `programs` are those that it brings. */
export type Download =
  | { kind: 'npm' | 'pypi'; package: string; version: string; programs: string[] }
  | { kind: 'archive'; url: string; sha256: string | null; path: string; programs: string[] };

export interface AddedProgram {
  name: string;
  /** Null while it is missing. */
  path: string | null;
  from: 'path' | 'given' | 'download' | null;
}

export interface AddedHarness {
  /** The id to launch it by, which for a tested or built-in one may differ from the registry's. */
  id: string;
  name: string;
  source: 'builtin' | 'shipped' | 'registry';
  /** With `needs_program`, nothing was written. */
  outcome: 'added' | 'replaced' | 'unchanged' | 'builtin' | 'needs_program';
  tested: boolean;
  /** The one that was tested, or the registry's. */
  version: string | null;
  headed: boolean;
  headless: boolean;
  file: string | null;
  /** Where the manifest that was replaced is kept. */
  backup: string | null;
  programs: AddedProgram[];
  /** What it runs with when headless. */
  args: string[];
  env: Record<string, string>;
  /** What the option `download` would fetch for the programs that are missing. */
  downloads: Download[];
  warnings: string[];
}

export interface AvailableHarness {
  id: string;
  name: string;
  description: string;
  source: 'shipped' | 'registry';
  tested: boolean;
  version: string | null;
  headed: boolean;
  headless: boolean;
  /** Its program, if that is on PATH. */
  program: string | null;
  added: boolean;
  /** Why it cannot be added. */
  error: string | null;
}

export interface AvailableHarnesses {
  harnesses: AvailableHarness[];
  /** `error` says why it could not be read. `skipped` counts the entries that have no usable id. */
  registry: { location: string; error: string | null; skipped: number };
}

export const MIB = 1024 * 1024;

/** docs/adding-an-agent.md lists these for users. */
export const DOWNLOAD_LIMITS = {
  indexBytes: 4 * MIB,
  indexMs: 15_000,
  archiveBytes: 512 * MIB,
  archiveMs: 30 * 60_000,
  silenceMs: 30_000,
  redirects: 5,
  unpackedBytes: 2048 * MIB,
  /** Programs pack to about a third, and a bomb to a thousandth. Any archive may unpack to `smallBytes`. */
  ratio: 50,
  smallBytes: 64 * MIB,
  members: 50_000,
} as const;
