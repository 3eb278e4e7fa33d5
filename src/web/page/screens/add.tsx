import type { JSX } from 'preact';
import type { Checkout } from '../../../protocol/task.js';
import { Plain } from '../parts/bits.js';
import { ActionButton } from '../parts/button.js';
import { Field } from '../parts/composer.js';
import { Back, Dock } from '../parts/dock.js';
import { Draft } from '../state/drafts.js';
import { useFetched } from '../state/fetched.js';
import { replaceRoute, route } from '../state/route.js';
import { Screen } from './screen.js';

export function AddScreen(): JSX.Element {
  const { value: checkouts, failure } = useFetched<Checkout[]>('checkouts', 0);
  const [draft, place] = [Draft.of('task'), Draft.of('checkout')];
  const chosen = checkouts?.find(({ directory }) => directory === place.text) ?? checkouts?.[0];
  const choose = (directory: string): void => {
    place.write(directory);
    // In another place it is another task, with a key of its own.
    draft.write(draft.text);
  };
  const add = async (): Promise<void> => {
    const body = { directory: chosen?.directory, text: draft.text };
    const isAdded = await draft.send({ name: 'add-task', body, subject: 'task', doing: 'Adding the task' });
    // On a slow connection the person may have gone on to something else.
    if (isAdded && route.peek().to === 'add') replaceRoute({ to: 'home' });
  };
  const dock = (
    <Dock>
      <Back />
      <ActionButton subject="task" look="primary" docked lacking={draft.isEmpty || !chosen} onAct={add}>
        Add the task
      </ActionButton>
    </Dock>
  );
  return (
    <div class="form whole">
      <Screen heading="New task" dock={dock}>
        <Field draft={draft} label="What is to be done?" rows={6} />
        {failure && <Plain text={failure} look="soft" />}
        {checkouts?.length === 0 && (
          <p class="soft">
            No project is known yet. At your desk, run “nexus init” in one. Then add its first task there, or start
            “nexus web” there.
          </p>
        )}
        {chosen && (
          <fieldset>
            <legend class="strong">Project</legend>
            {checkouts?.map(({ directory, harness }) => (
              <label class="option" key={directory}>
                <input
                  type="radio"
                  name="project"
                  checked={directory === chosen.directory}
                  onChange={() => choose(directory)}
                />
                <span>
                  {directory.split('/').at(-1)}
                  <small>
                    {harness} · {directory}
                  </small>
                </span>
              </label>
            ))}
          </fieldset>
        )}
      </Screen>
    </div>
  );
}
