import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Task } from '../../../protocol/task.js';
import { count } from '../../../text/strings.js';
import { stageOf } from '../../../ui/top/tasks/order.js';
import { Icon, Plain, TONES } from '../parts/bits.js';
import { ActionButton, noteShift } from '../parts/button.js';
import { Card } from '../parts/card.js';
import { Dock } from '../parts/dock.js';
import { MailCard, markRead, Notes } from '../parts/mail.js';
import { Markdown } from '../parts/markdown.js';
import { RequestCard } from '../parts/request.js';
import { AddTaskLink } from '../parts/roster.js';
import { Marks, mayRetry, RetryTask, standingOfTask } from '../parts/task-facts.js';
import { TroubleCard } from '../parts/trouble.js';
import { link, model, needs } from '../state/live.js';
import { notesOf, type Need } from '../state/model.js';
import { hrefOf } from '../state/route.js';
import { Screen } from './screen.js';

const STEP = 20;

export function Home(): JSX.Element {
  const [most, setMost] = useState(STEP);
  const all = needs.value;
  const shown = all.slice(0, most);
  const mail = shown.flatMap((need) => (need.kind === 'mail' ? need.mail.id : []));
  // Cards may change places and leave the height as it was.
  useLayoutEffect(noteShift, [shown.map(({ key }) => key).join()]);
  const heading = <>Needs you {all.length > 0 && <span class="count">{all.length}</span>}</>;
  return (
    <Screen
      heading={heading}
      dock={
        <Dock>
          <AddTaskLink />
        </Dock>
      }
    >
      {all.length === 0 && <AllClear />}
      {shown.map((need) => (
        <NeedCard key={need.key} need={need} />
      ))}
      {mail.length > 1 && (
        <ActionButton subject={mail.join()} onAct={() => markRead(mail)}>
          Mark {mail.length} messages as read
        </ActionButton>
      )}
      {all.length > most && (
        <button type="button" class="button wide" onClick={() => setMost(most + STEP)}>
          Show more: {all.length - most} left
        </button>
      )}
      <Notes notes={notesOf(model.value)} open={all.length === 0} />
    </Screen>
  );
}

function AllClear(): JSX.Element {
  const agents = Object.values(model.value.agents);
  const busy = agents.filter(({ standing, reachable }) => standing === 'busy' && reachable);
  const unknown = agents.filter((agent) => agent.isOutOfHand);
  const isAll = unknown.length === 0 && notesOf(model.value).length === 0;
  const now = isAll ? 'Nothing needs you.' : 'Nothing to settle here.';
  return (
    <div class="clear">
      <Icon name="check" />
      <p class="strong">{link.value === 'live' ? now : 'Nothing needed you when last heard.'}</p>
      {busy.length > 0 && <p class="soft">{count(busy.length, 'agent')} at work.</p>}
      {unknown.length > 0 && <p class="soft">Requests of {count(unknown.length, 'agent')} elsewhere cannot be seen.</p>}
    </div>
  );
}

function NeedCard({ need }: { need: Need }): JSX.Element {
  switch (need.kind) {
    case 'request':
      return <RequestCard agent={need.agent} request={need.request} />;
    case 'trouble':
      return <TroubleCard agent={need.agent} />;
    case 'task':
      return <TaskCard task={need.task} />;
    case 'mail':
      return <MailCard mail={need.mail} />;
  }
}

function TaskCard({ task }: { task: Task }): JSX.Element {
  const { id, title, summary, since } = task;
  const [stage, to] = [stageOf(task), { to: 'task', task: id } as const];
  const isReady = stage === 'review' && !mayRetry(task);
  return (
    <Card who={id} to={to} what={stage === 'review' ? 'in review' : stage} tone={TONES[stage]} since={since}>
      <Plain text={title} look="strong" />
      {isReady ? (
        summary && (
          <div class="clamped">
            <Markdown text={summary} />
          </div>
        )
      ) : (
        <Plain text={standingOfTask(task)} look="clamped" />
      )}
      <Marks task={task} />
      <div class="buttons">
        <a class={`button ${isReady ? 'primary' : ''}`} href={hrefOf(to)}>
          {isReady ? 'Review' : 'Open'}
        </a>
        {mayRetry(task) && <RetryTask task={task} />}
      </div>
    </Card>
  );
}
