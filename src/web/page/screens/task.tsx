import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { hasEnded, type Diff, type Task } from '../../../protocol/task.js';
import { totalsIn } from '../../../text/patch.js';
import { count, visible } from '../../../text/strings.js';
import { stageOf } from '../../../ui/top/tasks/order.js';
import { Age, Badge, Code, Icon, Plain, TONES } from '../parts/bits.js';
import { ActionButton } from '../parts/button.js';
import { Composer } from '../parts/composer.js';
import { Changes } from '../parts/diff.js';
import { Back, Dock } from '../parts/dock.js';
import { Markdown } from '../parts/markdown.js';
import { RequestCard } from '../parts/request.js';
import { Marks, mayRetry, RetryTask, standingOfTask } from '../parts/task-facts.js';
import { act } from '../state/actions.js';
import { Draft } from '../state/drafts.js';
import { useFetched } from '../state/fetched.js';
import { model } from '../state/live.js';
import { findAgent } from '../state/model.js';
import { hrefOf } from '../state/route.js';
import { Screen } from './screen.js';

export function TaskScreen({ id }: { id: string }): JSX.Element {
  const live = Object.values(model.value.tasks).find((each) => each.id === id);
  // The board has neither a task's text, nor one that ended long ago.
  const { value, failure } = useFetched<Task & { text: string }>(`tasks/${encodeURIComponent(id)}`, live?.state);
  const task = live ?? value;
  if (task) return <OneTask task={task} text={value?.text} />;
  return (
    <Screen heading={visible(id)}>
      <Plain text={failure ?? 'Reading it…'} look="soft" />
    </Screen>
  );
}

function OneTask({ task, text }: { task: Task; text?: string }): JSX.Element {
  const { id, title, state, commit, summary, verdict, check, harness, since } = task;
  const author = hasEnded(state) ? undefined : findAgent(model.value, task.agent);
  const hasWork = task.branch !== null && state !== 'answered';
  const {
    value: latest,
    failure,
    again,
  } = useFetched<Diff>(hasWork ? `tasks/${id}/diff` : undefined, `${state} ${commit} ${author?.turn}`);
  // A submission that is being read is never swapped for another unasked.
  const [read, setRead] = useState<Diff>();
  if (latest && latest !== read && (!read?.commit || read.commit === latest.commit)) setRead(latest);
  const isOutdated = Boolean(read?.commit) && latest?.commit !== read?.commit;
  const landable = state === 'review' && read?.commit === commit ? commit : null;

  const about = (
    <>
      <Badge tone={TONES[stageOf(task)]}>{stageOf(task)}</Badge> {id} · {harness}
      {task.machine && ` on ${task.machine}`} · <Age since={since} />
      {author && [' · ', <a href={hrefOf({ to: 'agent', agent: author.id })}>Read its turns</a>]}
    </>
  );
  const onNewer = isOutdated
    ? () => (setRead(latest), document.getElementById('changes')?.scrollIntoView())
    : undefined;
  const dock = <TaskDock task={task} commit={landable} mayComment={author !== undefined} onNewer={onNewer} />;
  return (
    <Screen heading={visible(title)} about={about} dock={dock}>
      {author?.requests.length ? (
        author.requests.map((request) => <RequestCard key={request.id} agent={author} request={request} whole />)
      ) : (
        <Plain text={standingOfTask(task)} />
      )}
      {(summary ?? check ?? verdict) && (
        <section class="card" aria-label="Its result">
          {summary && <Markdown text={summary} />}
          <Marks task={task} />
          {verdict && <Markdown text={verdict.text} />}
          {check && (
            <details class="more" open={check.state !== 'passed'}>
              <summary>The check’s output</summary>
              <Code text={`$ ${check.command}\n${check.output}`} />
            </details>
          )}
        </section>
      )}
      {text && text.trim() !== title && (
        <details class="more">
          <summary>The task as given</summary>
          <Markdown text={text} />
        </details>
      )}
      {hasWork && (
        <h2 class="heading" id="changes">
          Changes
        </h2>
      )}
      {hasWork && failure && (
        <>
          <Plain text={failure} look="soft" />
          <button type="button" class="button" onClick={again}>
            Read them again
          </button>
        </>
      )}
      {read ? <Work diff={read} isOutdated={isOutdated} /> : hasWork && !failure && <p class="soft">Reading them…</p>}
    </Screen>
  );
}

function Work({ diff, isOutdated }: { diff: Diff; isOutdated: boolean }): JSX.Element {
  const { commit, files, hasLaterWork, to } = diff;
  const { added, removed } = totalsIn(files);
  return (
    <>
      <p class="soft">
        {commit ? <code>{commit.slice(0, 7)}</code> : 'Not submitted'} · {count(files.length, 'file')} ·{' '}
        <b class="green">+{added}</b> <b class="red">−{removed}</b>
        {isOutdated
          ? '. This is no longer the latest.'
          : hasLaterWork && '. Its author has later edits, which would not land.'}
      </p>
      <Changes key={to} diff={diff} />
    </>
  );
}

interface DockProps {
  task: Task;
  /** The one on screen, if that can land. */
  commit: string | null;
  mayComment: boolean;
  /** Given if there is later work than that on screen. */
  onNewer?: () => void;
}

function TaskDock({ task, commit, mayComment, onNewer }: DockProps): JSX.Element {
  const { id, into } = task;
  const comment = Draft.of(`comment ${id}`);
  const [mode, setMode] = useState<'comment' | { land: string } | undefined>(comment.isEmpty ? undefined : 'comment');
  if (mode === 'comment' && mayComment) {
    return (
      <Dock>
        <button type="button" class="button square" aria-label="Cancel" onClick={() => setMode(undefined)}>
          <Icon name="close" />
        </button>
        <Composer
          draft={comment}
          label="Comment"
          eager
          deed={(text) => ({ name: 'comment', body: { task: id, text }, doing: `Commenting on ${id}` })}
          onSent={() => setMode(undefined)}
        />
      </Dock>
    );
  }
  if (typeof mode === 'object' && mode.land === commit) {
    const land = async (): Promise<void> => {
      if (await act({ name: 'land', body: { task: id, commit }, subject: id, doing: `Landing ${id}` }))
        setMode(undefined);
    };
    return (
      <Dock>
        <button type="button" class="button" onClick={() => setMode(undefined)}>
          Cancel
        </button>
        <ActionButton key="land" subject={id} look="primary" docked onAct={land}>
          Land {commit.slice(0, 7)} on {into}
        </ActionButton>
      </Dock>
    );
  }
  return (
    <Dock>
      <Back />
      {mayComment && (
        <button type="button" class="button" onClick={() => setMode('comment')}>
          Comment
        </button>
      )}
      {onNewer && (
        <button type="button" class="button" onClick={onNewer}>
          Show the latest
        </button>
      )}
      {commit && (
        <ActionButton key="ask" subject={id} look="primary" docked onAct={() => setMode({ land: commit })}>
          Land…
        </ActionButton>
      )}
      {!commit && !onNewer && mayRetry(task) && <RetryTask task={task} docked />}
    </Dock>
  );
}
