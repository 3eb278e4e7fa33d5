import type { Trouble } from '../../protocol/daemon-api.js';
import { noCostReported } from '../../text/budgets.js';
import type { Member } from '../agents/member.js';
import { spendsUnpriced, type Budgets } from './budgets.js';

/** What holds an agent, or fails to, with nobody there to see it. */
export function unattendedTroubles({ budgets }: { budgets: Budgets }, member: Member): Trouble[] {
  const { label: agent, reached, facts, data } = member;
  const isBlind = spendsUnpriced(member, budgets.of(member));
  const found = [
    reached && { why: `${agent} is held at a budget.`, cure: budgets.explain(reached, member) },
    isBlind && { why: `A budget of ${agent} cannot be kept.`, cure: noCostReported(data.harness) },
    facts.limit &&
      data.limitWait?.at === null && {
        why: `${agent} is still at a provider's limit, and Nexus no longer tries.`,
        cure: `Run "nexus resume ${agent}" once it has lifted.`,
      },
  ];
  return found.flatMap((trouble) => (trouble ? { agent, ...trouble } : []));
}
