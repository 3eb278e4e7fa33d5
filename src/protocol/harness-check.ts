// The report of `nexus harness check`.
import type { AgentMode } from './agent.js';

export interface Finding {
  mode: AgentMode;
  topic: string;
  /**
   * `seen`: the check saw it work. `claimed`: only the agent or its manifest says so. `lacks`: a user will not get it.
   * `unknown`: the check could not tell. `failed`: it should work and does not.
   */
  verdict: 'seen' | 'claimed' | 'lacks' | 'unknown' | 'failed';
  text: string;
}

/** What an ACP agent shows before any turn. */
export interface AgentCheck {
  agent: string | null;
  canResume: boolean;
  canLoad: boolean;
  canFork: boolean;
  logins: string[];
  tools: { route: 'mcpServers' | 'manifest' | 'shell'; read: boolean };
  options: {
    id: string;
    category?: string;
    current?: string | boolean;
    choices: { value: string | boolean; name?: string }[];
  }[];
}

export interface ProfileCheck {
  extends: string;
  version: string | null;
  wrapperArgs: string[];
  harnessArgs: string[];
  /** Why each mode would not start, or null. */
  faults: { headed: string | null; headless: string | null };
}

export interface HarnessCheck extends Partial<AgentCheck>, Partial<ProfileCheck> {
  file: string;
  program: string;
  /** The version that the manifest says it was tested with. */
  tested: string | null;
  /** The mode that a turn tries. */
  mode: AgentMode;
  findings: Finding[];
  /** No finding has failed. */
  ok: boolean;
}
