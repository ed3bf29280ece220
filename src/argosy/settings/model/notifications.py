"""`spec.notifications` of an ArgoCDConfig.

No field has a default in the CRD: one inside a list would leave the app that syncs it OutOfSync.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from argosy.core.fields import DataKey, Duration, Line, SecretKeyRef, text_type
from argosy.core.model import Model
from argosy.core.objects import Obj
from argosy.settings.model.common import PositiveCount, WebUrl, Word

_header = text_type(r"[-!#%&'*+.^_`|~0-9A-Za-z]+", 256, "is not a header's name; write it like X-Api-Key")

Text = Annotated[str, Field(max_length=65536)]
Expression = Annotated[str, Field(min_length=1, max_length=8192)]
Names = Annotated[list[DataKey], Field(min_length=1, max_length=100)]


def _one_of(model: Model, *fields: str) -> None:
    given = [name for name in fields if name in model.dump()]
    if len(given) > 1:
        raise ValueError(f"has both {given[0]} and {given[1]}; keep one")
    if not given:
        raise ValueError(f"is incomplete; add {', '.join(fields[:-1])} or {fields[-1]}")


class SlackService(Model):
    """Slack. A recipient is a channel."""

    token_secret_ref: SecretKeyRef
    """Where the bot's token is."""
    username: Line | None = None
    """The name under which it posts."""
    icon: Line | None = None
    """An emoji such as `:rocket:`, or the URL of an image."""
    api_url: WebUrl | None = Field(default=None, alias="apiURL")
    """Slack's API, if it is reached at another address."""
    disable_unfurl: bool | None = None
    """Show no previews of links."""


class EmailService(Model):
    """A mail server. A recipient is an address."""

    host: Line
    """Its host."""
    port: int = Field(ge=1, le=65535)
    """Its port."""
    sender: Line = Field(alias="from")
    """The sender's address."""
    username: Line | None = None
    """The user to sign in as."""
    username_secret_ref: SecretKeyRef | None = None
    """Where that name is, instead."""
    password_secret_ref: SecretKeyRef | None = None
    """Where the user's password is."""
    html: bool | None = None
    """Whether messages are HTML."""
    insecure_skip_verify: bool | None = None
    """Do not verify its TLS certificate."""

    @model_validator(mode="after")
    def _has_one_user(self) -> Self:
        if self.username_secret_ref or self.password_secret_ref:
            _one_of(self, "username", "usernameSecretRef")
        return self


class WebhookHeader(Model):
    """A header of each request."""

    name: Annotated[str, *_header]
    """Its name."""
    value: Line | None = None
    """Its value."""
    value_secret_ref: SecretKeyRef | None = None
    """Where its value is, instead."""
    scheme: Word | None = None
    """A word that comes before the value, such as Bearer."""

    @model_validator(mode="after")
    def _has_one_value(self) -> Self:
        _one_of(self, "value", "valueSecretRef")
        return self


class WebhookBasicAuth(Model):
    """A user and a password."""

    username: Line
    """The user."""
    password_secret_ref: SecretKeyRef
    """Where the password is."""


class WebhookService(Model):
    """A URL. It has no recipients: subscribe with the service's name alone."""

    url: WebUrl | None = None
    """The URL."""
    url_secret_ref: SecretKeyRef | None = None
    """Where the URL is, if it holds a secret."""
    headers: list[WebhookHeader] = Field(default=[], max_length=50)
    """Headers of each request."""
    basic_auth: WebhookBasicAuth | None = None
    """A user and a password."""
    retry_max: PositiveCount | None = None
    """How often a failed request is repeated. Argo CD's default is 3."""
    retry_wait_min: Duration | None = None
    """The first pause between two attempts. Argo CD's default is 1s."""
    retry_wait_max: Duration | None = None
    """The longest one. Argo CD's default is 5s."""
    insecure_skip_verify: bool | None = None
    """Do not verify its TLS certificate."""

    @model_validator(mode="after")
    def _has_one_url(self) -> Self:
        _one_of(self, "url", "urlSecretRef")
        return self


class GitHubService(Model):
    """A GitHub App, for commit statuses, deployments and comments."""

    app_id: int = Field(alias="appID", ge=1, le=2**53)
    """The app's ID."""
    installation_id: int = Field(alias="installationID", ge=1, le=2**53)
    """The ID of its installation."""
    private_key_secret_ref: SecretKeyRef
    """Where its private key is, as PEM."""
    enterprise_base_url: WebUrl | None = Field(default=None, alias="enterpriseBaseURL")
    """The API of a GitHub Enterprise Server."""


class TeamsWorkflowsService(Model):
    """Microsoft Teams, through Workflows. Needs Argo CD 3.3."""

    recipient_url_secret_refs: dict[Line, SecretKeyRef] = Field(min_length=1)
    """For each recipient, where its workflow's URL is."""


class PagerDutyService(Model):
    """PagerDuty's Events API v2."""

    service_key_secret_refs: dict[Line, SecretKeyRef] = Field(min_length=1)
    """For each recipient, where its integration key is."""


class OtherService(Model):
    """Any service, with Argo CD's own options. Their names and types are checked."""

    type: Word
    """Its type, such as telegram."""
    options: Obj
    """Its options. In their text, `$name` stands for the entry of `secretRefs` with that name."""
    secret_refs: dict[Word, SecretKeyRef] = {}
    """Where the secrets are that `options` uses."""


class NotificationService(Model):
    """A way to deliver messages. Give exactly one field."""

    slack: SlackService | None = None
    """Slack."""
    email: EmailService | None = None
    """A mail server."""
    webhook: WebhookService | None = None
    """A URL."""
    github: GitHubService | None = None
    """A GitHub App."""
    teams_workflows: TeamsWorkflowsService | None = None
    """Microsoft Teams. Needs Argo CD 3.3."""
    pagerdutyv2: PagerDutyService | None = Field(default=None, alias="pagerdutyv2")
    """PagerDuty."""
    other: OtherService | None = None
    """Any service, with Argo CD's own options."""

    @model_validator(mode="after")
    def _is_of_one_type(self) -> Self:
        _one_of(self, *(str(field.alias) for field in type(self).model_fields.values()))
        return self


class WebhookRequest(Model):
    """The request to one webhook."""

    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] | None = None
    """POST, if it is left out."""
    path: Text | None = None
    """What is added to the service's URL."""
    body: Text | None = None
    """Its body."""


class EmailMessage(Model):
    """A mail."""

    subject: Text | None = None
    """Its subject."""
    body: Text | None = None
    """Its body, instead of `message`."""


class NotificationTemplate(Model):
    """A message. Each text is a Go template. The blocks for services have Argo CD's own fields, checked."""

    message: Text | None = None
    """The text, for every service."""
    webhook: dict[Word, WebhookRequest] | None = None
    """The request, by the name of a webhook service."""
    email: EmailMessage | None = None
    """For mail servers."""
    slack: Obj | None = None
    """For Slack, such as `attachments` or `blocks`."""
    github: Obj | None = None
    """For GitHub, such as `status`."""
    teams_workflows: Obj | None = None
    """For Microsoft Teams through Workflows. Argo CD calls this block `teams-workflows`."""
    pagerdutyv2: Obj | None = Field(default=None, alias="pagerdutyv2")
    """For PagerDuty's Events API v2."""
    alertmanager: Obj | None = None
    """For Alertmanager."""
    awssqs: Obj | None = None
    """For Amazon SQS."""
    gcppubsub: Obj | None = None
    """For Google Pub/Sub."""
    googlechat: Obj | None = None
    """For Google Chat."""
    mattermost: Obj | None = None
    """For Mattermost."""
    newrelic: Obj | None = None
    """For New Relic."""
    opsgenie: Obj | None = None
    """For Opsgenie."""
    pagerduty: Obj | None = None
    """For PagerDuty's older API."""
    rocketchat: Obj | None = None
    """For Rocket.Chat."""
    teams: Obj | None = None
    """For Microsoft Teams through its retired connectors."""


class TriggerCondition(Model):
    """When to send what."""

    when: Expression
    """An expression in expr-lang, such as `app.status.sync.status == 'OutOfSync'`."""
    send: Names
    """The templates that make up the message."""
    once_per: Expression | None = None
    """An expression. A message is sent once for each of its values, and not whenever `when` turns true."""
    description: Text | None = None
    """What it is for."""


class Subscription(Model):
    """Who hears of what."""

    recipients: list[Line] = Field(min_length=1, max_length=100)
    """Each is a service's name, a colon and a recipient, such as `slack:alerts`. A webhook's is its name."""
    triggers: Names | None = None
    """The triggers. Without it, the default triggers."""
    selector: Line | None = None
    """Only for Applications with these labels, written as for `kubectl -l`."""


class Notifications(Model):
    """Argo CD's notifications. A name may be defined by any ArgoCDConfig of the namespace."""

    built_in: bool | None = None
    """Adds triggers such as `on-sync-failed`, and their templates. Your own of the same name win."""
    services: dict[Word, NotificationService] = {}
    """The ways to deliver messages, by name."""
    templates: dict[DataKey, NotificationTemplate] = {}
    """The messages, by name."""
    triggers: dict[DataKey, Annotated[list[TriggerCondition], Field(min_length=1, max_length=100)]] = {}
    """When to send which, by name."""
    default_triggers: Names | None = None
    """The triggers of a subscription that names none."""
    service_default_triggers: dict[Word, Names] = {}
    """By service, the triggers of an Application's annotation that names none."""
    context: dict[DataKey, Text] = {}
    """Values that templates and triggers see as `context`. Those of several ArgoCDConfigs add up."""
    subscriptions: list[Subscription] = Field(default=[], max_length=500)
    """Who hears of what. Those of several ArgoCDConfigs add up."""
