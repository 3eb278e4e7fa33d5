// What a harness can tell, from outside, of a TUI that was started by hand.
import type { JsonObject } from '../protocol/agent.js';
import type { Environment } from '../system/programs.js';
import type { Screen } from './bridge.js';

/** The foreground job of a pane. */
export interface Suspect {
  pid: number;
  /** Its whole command line, which may start with an interpreter. */
  argv: string[];
  cwd: string;
  env: Environment;
  /** In epoch milliseconds. */
  startedAt: number;
  /** The pids of all its descendants. */
  family: number[];
  screen: Screen;
  /** Of its pane. */
  title: string;
}

export type Sighting = {
  /** The harness's own arguments, as they were typed. Those that only chose where it began may be left out. */
  argv: string[];
  /** Where it works, if that is not where its process is. */
  cwd?: string;
  /** What its bridge gets as `context.state`. */
  state?: JsonObject;
} & (
  | {
      /** Null if it is certain that nothing has been said in it. */
      conversation: string | null;
      /** What a restart would now cut or lose, such as "a turn" or "a draft". */
      busyWith?: string;
    }
  /** Why the conversation is not certain, and what the person can do about that. */
  | { doubt: string }
);
