// Whether an idle agent would lose anything by sleeping. When in doubt, it would.
import type { Terminal } from '../backends/backend.js';
import type { Bridge, Screen } from '../harnesses/bridge.js';
import type { Tracker } from './tracker.js';

/** What keeps it awake, or else the screen that it leaves. */
export type Verdict = { awakeFor: string } | { awakeFor?: undefined; screen?: Screen };

interface Parts {
  tracker: Tracker;
  bridge: Bridge;
  terminal?: Terminal;
  /** Whether a process runs that its work has left behind. */
  hasStrays: () => boolean;
}

export async function judgeSleep({ tracker, bridge, terminal, hasStrays }: Parts): Promise<Verdict> {
  const { turn } = tracker.recorder;
  const before = openMatter(tracker) ?? (hasStrays() ? 'a background job' : undefined);
  if (before) return { awakeFor: before };
  const seen = await terminal?.look();
  if (seen?.isViewed) return { awakeFor: 'a viewer' };
  if (terminal && !(seen && bridge.staysAwakeFor)) return { awakeFor: 'a screen that Nexus cannot read' };
  const own = await bridge.staysAwakeFor?.(seen?.screen);
  // Those looks took a moment.
  const awakeFor = own ?? openMatter(tracker) ?? (tracker.recorder.turn === turn ? undefined : 'a turn');
  return awakeFor ? { awakeFor } : { screen: seen?.screen };
}

function openMatter({ state, works, jobs, ledger, facts }: Tracker): string | undefined {
  if (state === 'waiting') return 'an open request';
  if (state !== 'idle' || works || ledger.unconfirmedIds.length > 0) return 'a turn';
  if (jobs > 0) return 'a background job';
  if (facts.limit) return 'a provider limit';
  return facts.hadTurn && !facts.resumeId ? 'a conversation that could not be resumed' : undefined;
}
