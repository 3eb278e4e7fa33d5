export interface HarnessInfo {
  id: string;
  source: 'builtin' | 'manifest';
  /** For a profile, its built-in harness. */
  extends: string | null;
  headed: boolean;
  headless: boolean;
  tested: boolean;
  testedVersion: string | null;
  /** Whether it can run in some mode. */
  installed: boolean;
  /** The programs of its modes that were not found. */
  missing: string[];
  error: string | null;
}
