import type { JSX } from 'preact';
import { useId } from 'preact/hooks';
import type { AgentRequest, Question, Reply } from '../../../protocol/request.js';
import { visible } from '../../../text/strings.js';
import type { PageAgent } from '../../wire.js';
import { act } from '../state/actions.js';
import { Draft } from '../state/drafts.js';
import { keyOfRequest } from '../state/model.js';
import { ActionButton } from './button.js';
import { Field } from './composer.js';

/** One question, with the numbers of its chosen options or else the person's own words. */
interface Form {
  question: Question;
  chosen: Draft;
  words: Draft;
}

interface Props {
  agent: PageAgent;
  request: AgentRequest;
  refuse: JSX.Element;
}

export function formsOf(subject: string, { questions = [] }: AgentRequest): Form[] {
  return questions.map((question, at) => ({
    question,
    chosen: Draft.of(`chosen ${subject} ${at}`),
    words: Draft.of(`words ${subject} ${at}`),
  }));
}

export function Questions({ agent, request, refuse }: Props): JSX.Element {
  const subject = keyOfRequest(agent, request);
  const forms = formsOf(subject, request);
  const answer = async (): Promise<void> => {
    const body = { agent: agent.id, request: request.id, replies: forms.map(replyOf) };
    if (await act({ name: 'answer', body, subject, doing: `Answering ${agent.label}` }))
      for (const draft of forms.flatMap(({ chosen, words }) => [chosen, words])) draft.write('');
  };
  const lacking = forms.some(({ chosen, words }) => chosen.isEmpty && words.isEmpty);
  return (
    <div class="form">
      {forms.map((form) => (
        <Choices {...form} />
      ))}
      <div class="buttons">
        {refuse}
        <ActionButton subject={subject} look="primary" lacking={lacking} onAct={answer}>
          Answer
        </ActionButton>
      </div>
    </div>
  );
}

/** Words and options cannot both be sent. Words win, and the options show that. */
function picked({ chosen, words }: Form): number[] {
  return chosen.isEmpty || !words.isEmpty ? [] : chosen.text.split(' ').map(Number);
}

function replyOf(form: Form): Reply {
  const { question, words } = form;
  const labels = question.options.flatMap(({ label }, at) => (picked(form).includes(at) ? label : []));
  return words.isEmpty ? labels : { text: words.text.trim() };
}

function Choices(form: Form): JSX.Element {
  const { question, chosen, words } = form;
  const { text, options, multiple, free } = question;
  const [name, now] = [useId(), picked(form)];
  const toggle = (at: number): void => {
    const others = multiple ? now.filter((each) => each !== at) : [];
    chosen.write((multiple && now.includes(at) ? others : [...others, at]).join(' '));
  };
  return (
    <fieldset>
      <legend class="plain strong">
        {visible(text)}
        {multiple && <span class="soft"> One or more.</span>}
      </legend>
      {options.map(({ label, description }, at) => (
        <label class="option">
          <input
            type={multiple ? 'checkbox' : 'radio'}
            name={name}
            checked={now.includes(at)}
            disabled={!words.isEmpty}
            onChange={() => toggle(at)}
          />
          <span>
            {visible(label)}
            {description && <small>{visible(description)}</small>}
          </span>
        </label>
      ))}
      {free && <Field draft={words} label={options.length > 0 ? 'Or in your own words' : 'Your answer'} />}
    </fieldset>
  );
}
