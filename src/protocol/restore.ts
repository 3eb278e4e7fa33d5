/** A turn that was running when the machine went down. */
export interface CutTurn {
  turn: number;
  /** The ids of its messages, which `retry` sends again. A turn that was typed has none. */
  deadLetters: string[];
  /** The task that takes the work up again by itself. */
  task: string | null;
  /** False once the agent has begun another. */
  isLast: boolean;
}

/** What a restore did about one agent, or would do. */
export interface Restored {
  sessionId: string;
  name: string | null;
  /** `running`: mail or its task had brought it back already. `asleep`: it has its pane again, and sleeps on. */
  outcome: 'restored' | 'running' | 'asleep' | 'failed';
  paused: boolean;
  cut: CutTurn | null;
  error: string | null;
}
