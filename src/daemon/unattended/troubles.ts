import type { Trouble } from '../../protocol/daemon-api.js';
import { noCostReported } from '../../text/budgets.js';
import type { Member } from '../agents/member.js';
import type { Catalog } from '../catalog.js';
import { spendsUnpriced, type Budgets } from './budgets.js';
import { atLimit, type Sources } from './choices.js';

type Parts = Sources & { budgets: Budgets; catalog: Catalog };

/** What holds an agent, or fails to, with nobody there to see it. */
export function unattendedTroubles(parts: Parts, member: Member): Trouble[] {
  const { budgets, catalog } = parts;
  const { label: agent, reached, facts, data } = member;
  const isBlind = spendsUnpriced(member, budgets.of(member));
  const { heir } = data.registered ? {} : atLimit(parts, data);
  const hasHeir =
    heir !== undefined && catalog.list(data.shellEnv).some(({ id, installed }) => id === heir && installed);
  const found = [
    heir !== undefined &&
      !hasHeir && {
        why: `At a limit, ${agent} is to be handed to "${heir}", which is no installed harness.`,
        cure: 'Install it, or set on_limit to "hold", "wait" or an id from "nexus harness list".',
      },
    reached && { why: `${agent} is held at a budget.`, cure: budgets.explain(reached, member) },
    isBlind && { why: `A budget of ${agent} cannot be kept.`, cure: noCostReported(data.harness) },
    facts.limit &&
      data.limitWait?.at === null && {
        why: `${agent} is still at a provider limit, and Nexus no longer tries.`,
        cure: `Run "nexus resume ${agent}" once it has lifted.`,
      },
  ];
  return found.flatMap((trouble) => (trouble ? { agent, ...trouble } : []));
}
