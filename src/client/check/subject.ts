import type { Harness } from '../../harnesses/harness.js';
import type { Manifest } from '../../protocol/manifest.js';
import type { Environment } from '../../system/programs.js';

/** What is checked, and how it is to be launched. */
export interface Subject {
  file: string;
  manifest: Manifest;
  harness: Harness;
  /** The caller's, with the manifest's own. */
  env: Environment;
  argv: string[];
  cwd?: string;
  signal?: AbortSignal;
}
