import { beforeEach } from 'vitest';
import { builtInHarness } from '../../../src/harnesses/registry.js';
import type { AgentMode } from '../../../src/protocol/agent.js';
import type { Rig } from '../rigs/rig.js';
import { adoptCases } from './cases/adopt.js';
import { approvalCases } from './cases/approval.js';
import { busyCases } from './cases/busy.js';
import { changeCases } from './cases/change.js';
import { deliveryCases } from './cases/delivery.js';
import { argvCases, forkCases } from './cases/fork.js';
import { launchCases } from './cases/launch.js';
import { limitCases } from './cases/limit.js';
import { loginCases } from './cases/login.js';
import { messagingCases } from './cases/messaging.js';
import { outcomeCases } from './cases/outcomes.js';
import { overnightCases } from './cases/overnight.js';
import { recordCases } from './cases/record.js';
import { requestCases } from './cases/requests.js';
import { freshStartCases, revivalCases } from './cases/revival.js';
import { sizeCases } from './cases/size.js';
import { stopCases } from './cases/stop.js';
import { claimOf } from './results.js';
import { Pair } from './stage.js';
import { Stages } from './stages.js';

/** All that a harness must do in one mode, with the vendor's real CLI. Headed means in tmux. */
export function conformance(rig: Rig, mode: AgentMode) {
  const stages = new Stages(new Pair(rig, mode === 'headed' ? 'tmux' : null));
  beforeEach(({ task }) => void (task.meta.claim = claimOf(stages.pair.harness, mode)));
  launchCases(stages);
  deliveryCases(stages);
  recordCases(stages);
  busyCases(stages);
  approvalCases(stages);
  limitCases(stages);
  loginCases(stages);
  outcomeCases(stages);
  revivalCases(stages);
  messagingCases(stages);
  requestCases(stages);
  freshStartCases(stages);
  changeCases(stages);
  forkCases(stages);
  argvCases(stages);
  stopCases(stages);
  sizeCases(stages);
  if (mode === 'headed' && builtInHarness(rig.harness)) adoptCases(stages);
  overnightCases(stages);
}

/** For a shipped manifest. CI has time for the first cases only, and CONFORMANCE=all runs the whole suite. */
export function manifestConformance(rig: Rig, mode: AgentMode) {
  if (process.env.CONFORMANCE === 'all') return conformance(rig, mode);
  const stages = new Stages(new Pair(rig, mode === 'headed' ? 'tmux' : null));
  launchCases(stages);
  deliveryCases(stages);
  revivalCases(stages);
  messagingCases(stages);
}

/** The vendor's TUI draws, takes keys and takes mail on the raw PTY backend. */
export function ptyDelivery(rig: Rig) {
  deliveryCases(new Stages(new Pair(rig, 'pty')));
}

/** Also what the backend does alike for every vendor, so that one vendor is enough. */
export function ptyConformance(rig: Rig) {
  const stages = new Stages(new Pair(rig, 'pty'));
  launchCases(stages);
  deliveryCases(stages);
  revivalCases(stages);
  stopCases(stages);
  overnightCases(stages);
}
