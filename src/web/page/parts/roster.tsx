// Every agent on every machine, and the tasks.
import type { JSX } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { Task } from '../../../protocol/task.js';
import type { Route } from '../../../protocol/web-routes.js';
import { visible } from '../../../text/strings.js';
import { inOrder, stageOf } from '../../../ui/top/tasks/order.js';
import type { PageAgent } from '../../wire.js';
import { model } from '../state/live.js';
import { byUrgency } from '../state/model.js';
import { hrefOf } from '../state/route.js';
import { Age, Badge, Icon, TONES } from './bits.js';

const A_SCREENFUL = 10;

export function Roster(): JSX.Element {
  const { agents, tasks, moreQueued } = model.value;
  const sorted = useMemo(() => byUrgency(Object.values(agents)), [agents]);
  const board = useMemo(() => inOrder(Object.values(tasks), undefined), [tasks]);
  const tasksHeading = useRef<HTMLHeadingElement>(null);
  const toTasks = (): void => {
    tasksHeading.current?.scrollIntoView();
    tasksHeading.current?.focus();
  };
  return (
    <aside class="roster" aria-label="Agents and tasks">
      <div class="heading-row">
        <h2 class="heading">
          Agents <span class="count">{sorted.length}</span>
        </h2>
        {sorted.length > A_SCREENFUL && board.length > 0 && (
          <button type="button" class="quiet" onClick={toTasks}>
            Skip to the tasks
          </button>
        )}
      </div>
      {sorted.length === 0 && <p class="soft">None yet. They are launched from your desk.</p>}
      <ul class="rows">
        {sorted.map((agent) => (
          <AgentRow key={agent.id} agent={agent} />
        ))}
      </ul>
      <h2 class="heading" ref={tasksHeading} tabIndex={-1}>
        Tasks <span class="count">{board.length + moreQueued}</span>
      </h2>
      <ul class="rows">
        {board.map((task) => (
          <TaskRow key={task.id} task={task} />
        ))}
      </ul>
      {moreQueued > 0 && <p class="soft">And {moreQueued} more in the queue.</p>}
      {board.length === 0 && <p class="soft">None yet.</p>}
    </aside>
  );
}

export function AddTaskLink(): JSX.Element {
  return (
    <a class="button add" href={hrefOf({ to: 'add' })}>
      <Icon name="plus" /> Add a task
    </a>
  );
}

export function AgentBadge({ agent: { standing, reachable, paused } }: { agent: PageAgent }): JSX.Element {
  if (!reachable) return <Badge tone="grey">out of reach</Badge>;
  return <Badge tone={TONES[standing]}>{paused ? `${standing}, paused` : standing}</Badge>;
}

function AgentRow({ agent }: { agent: PageAgent }): JSX.Element {
  const { id, label, detail, harness, standing, reachable, since } = agent;
  const note = reachable ? detail || harness : `It was ${standing} when last heard from.`;
  return useMemo(
    () => (
      <Row
        to={{ to: 'agent', agent: id }}
        name={label}
        note={note}
        since={since}
        badge={<AgentBadge agent={agent} />}
      />
    ),
    [agent],
  );
}

function TaskRow({ task }: { task: Task }): JSX.Element {
  const { id, title, since } = task;
  const badge = <Badge tone={TONES[stageOf(task)]}>{stageOf(task)}</Badge>;
  return <Row to={{ to: 'task', task: id }} name={id} note={title} since={since} badge={badge} />;
}

interface RowProps {
  to: Route;
  name: string;
  note: string;
  since: number | string;
  badge: JSX.Element;
}

function Row({ to, name, note, since, badge }: RowProps): JSX.Element {
  return (
    <li>
      <a href={hrefOf(to)}>
        <b>{name}</b> {badge} <span class="note">{visible(note.slice(0, 120))}</span> <Age since={since} />
      </a>
    </li>
  );
}
