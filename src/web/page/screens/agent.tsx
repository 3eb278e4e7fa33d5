import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef } from 'preact/hooks';
import { visible } from '../../../text/strings.js';
import type { PageAgent, Turns } from '../../wire.js';
import { Age, Plain } from '../parts/bits.js';
import { ActionButton } from '../parts/button.js';
import { Back, Dock } from '../parts/dock.js';
import { MailCard, Reply } from '../parts/mail.js';
import { RequestCard } from '../parts/request.js';
import { AgentBadge } from '../parts/roster.js';
import { onTurn, TroubleCard } from '../parts/trouble.js';
import { Conversation } from '../parts/turns.js';
import { markQuietly } from '../state/actions.js';
import { useFetched } from '../state/fetched.js';
import { link, model } from '../state/live.js';
import { findAgent, isInTrouble } from '../state/model.js';
import { Screen } from './screen.js';

/** Whoever is this near the end is kept there as more comes. */
const NEAR_PX = 120;

/** `request` is the one that an alert was about. */
export function AgentScreen({ name, request }: { name: string; request?: string }): JSX.Element {
  // An alert's link has a name, which may change while this is open.
  const known = useRef<PageAgent | undefined>(undefined);
  const agent = model.value.agents[known.current?.id ?? ''] ?? findAgent(model.value, name);
  known.current = agent ?? known.current;
  const label = known.current?.label ?? name;
  if (agent) return <OneAgent key={agent.id} agent={agent} asked={request} />;
  const mail = Object.values(model.value.mail).filter(({ from }) => from === label);
  return (
    <Screen heading={visible(label)}>
      <p class="soft">There is no such agent now. It may have been removed or renamed.</p>
      {mail.map((each) => (
        <MailCard key={each.id} mail={each} whole />
      ))}
    </Screen>
  );
}

function OneAgent({ agent, asked }: { agent: PageAgent; asked?: string }): JSX.Element {
  const { id, label, harness, standing, requests, deadLetters, detail, turn } = agent;
  const atHand = !agent.isOutOfHand;
  const { value: turns, failure } = useFetched<Turns>(atHand ? `agents/${id}/turns` : undefined, agent);
  const mail = Object.values(model.value.mail).filter(({ from }) => from === label);
  const isTroubled = atHand && (isInTrouble(agent) || (deadLetters > 0 && requests.length === 0));
  const end = useFollowing(turns);

  const hasReadIt = standing === 'done' && turns?.rows.some((row) => row.kind === 'turn_end' && row.turn === turn);
  useEffect(() => {
    if (hasReadIt) markQuietly('mark-seen', { agent: id, turn });
  }, [hasReadIt, turn]);

  const about = (
    <>
      <AgentBadge agent={agent} /> {harness} · <Age since={agent.since} />
    </>
  );
  const dock = (
    <Dock>
      <Back />
      <Reply agent={agent} answers={mail.map((each) => each.id)} />
    </Dock>
  );
  return (
    <Screen heading={label} about={about} dock={dock}>
      {turns && <Conversation turns={turns} />}
      {atHand && (failure ?? !turns) && (
        <Plain
          text={
            failure ?? (link.value === 'stale' ? 'Its turns follow once the connection is back.' : 'Reading its turns…')
          }
          look="notice"
        />
      )}
      {!atHand && <p class="soft">{whyNotAtHand(agent)}</p>}
      <div class="now" ref={end}>
        {asked && !requests.some((each) => each.id === asked) && (
          <p class="notice">The request that you were told of has been settled.</p>
        )}
        {mail.map((each) => (
          <MailCard key={each.id} mail={each} whole />
        ))}
        {requests.map((request) => (
          <RequestCard key={request.id} agent={agent} request={request} whole />
        ))}
        {isTroubled && <TroubleCard key={turn} agent={agent} whole />}
        {atHand && (standing === 'busy' || requests.length > 0) && (
          <div class="working" key={[turn, ...requests.map((each) => each.id)].join()}>
            {/* New rows must not make it miss a tap. Its key renews it when a card goes, which may put it under a thumb. */}
            <Plain text={standing === 'busy' ? detail || 'Working…' : ''} look="soft clamped" />
            <ActionButton subject={id} docked onAct={() => onTurn(agent, 'interrupt', `Interrupting ${label}`)}>
              Interrupt
            </ActionButton>
          </div>
        )}
        {!isTroubled && ['offline', 'limited', 'starting'].includes(standing) && <Plain text={detail} look="notice" />}
      </div>
    </Screen>
  );
}

function whyNotAtHand({ reachable, machine }: PageAgent): string {
  return reachable
    ? `This machine has not added ${machine}, so it knows only names and states there. You can write to it.`
    : `The link to ${machine} is down. What you write waits for it.`;
}

/** Opens at what needs a person, or else at the end. The element goes after the turns. */
function useFollowing(turns: Turns | undefined): { current: HTMLDivElement | null } {
  const [end, hasOpened] = [useRef<HTMLDivElement>(null), useRef(false)];
  const wasAtEnd = innerHeight + scrollY > document.documentElement.scrollHeight - NEAR_PX;
  useLayoutEffect(() => {
    if (turns && (wasAtEnd || !hasOpened.current)) end.current?.scrollIntoView();
    hasOpened.current = turns !== undefined;
  }, [turns?.rows.at(-1)?.seq, turns !== undefined]);
  return end;
}
