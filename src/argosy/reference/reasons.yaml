# Every reason that Argosy gives, by name. `make docs` turns this into docs/reference/reasons.md, and
# tests/reference/test_reasons.py holds it against the source.
#
# shown:   the types of its conditions; Event; or Command, for what a command or admission reports
# kinds:   where it appears; `any`, `settings` for the five, or `defined` for the kinds that Blueprints define
# meaning: Markdown, as is `remedy`, which is left out where there is nothing to do

ActionAccepted:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: The rollout has taken in a RolloutAction, such as an approval or a hold.

ActionRefused:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A RolloutAction did not count. The message says why.
  remedy: See `Refused` and `Unverified`.

Activated:
  shown: [Event]
  kinds: [Blueprint]
  meaning: An edit of the Blueprint is in force, and its resources now follow it.

Adopted:
  shown: [Event]
  kinds: [any]
  meaning: Argosy has taken over an object that existed before.

Advice:
  shown: [Warning]
  kinds: [any]
  meaning: The resource works, but something in it is unwise or has no effect.
  remedy: Read the message, which names the field and a better way.

ApplicationComesBack:
  shown: [Reconciling]
  kinds: [TargetCluster]
  meaning: >-
    The cluster is leaving with its workloads, but an ApplicationSet of your own would create its Application
    again.
  remedy: >-
    Take the cluster out of that set. To leave the workloads behind instead, run `argosy cluster leave NAME
    --force`.

ApplicationSetError:
  shown: [Stalled]
  kinds: [FleetComponent]
  meaning: >-
    Argo CD's ApplicationSet controller cannot write every Application of the component. The message quotes
    its error.
  remedy: Fix what the error names.

ApplicationSetPolicy:
  shown: [Stalled, Reconciling]
  kinds: [FleetComponent, TargetCluster]
  meaning: >-
    On a component, `applicationsetcontroller.policy` forbids Argo CD to update Applications, so no change,
    hold or pause reaches them. A cluster that leaves with its workloads waits under that policy until its
    Applications have the resources finalizer.
  remedy: >-
    Remove that key from `argocd-cmd-params-cm`, or set `applicationsetcontroller.enable.policy.override` to
    `"true"`.

Applying:
  shown: [Reconciling]
  kinds: [ArgoCDConfig, CustomHealthCheck]
  meaning: Its keys are being written to Argo CD's ConfigMaps.
  remedy: Wait.

ArgoCDNotFound:
  shown: [Reconciling, Warning]
  kinds: [settings, XArgoApp, XNamespace]
  meaning: >-
    There is no Argo CD where the resource needs one. That is its own namespace for a setting, the Platform's
    `instanceNamespace` for an app, and `spec.managedBy` for an XNamespace, which only warns.
  remedy: Create an ArgoCDInstance there, or fix the namespace.

AwaitingApproval:
  shown: [Reconciling]
  kinds: [FleetComponent, Blueprint]
  meaning: >-
    A rollout has reached a wave that needs approval. On a Blueprint, an edit or its deletion would delete
    more objects than `maxRemovals`.
  remedy: >-
    For a rollout, run `argosy fleet approve COMPONENT`. For a Blueprint, check the objects that the message
    names, and run the `kubectl annotate` command that it gives.

AwaitingBudget:
  shown: [Reconciling]
  kinds: [XNamespace]
  meaning: The Team has yet to grant this quota out of its budget.
  remedy: Wait. If it lasts, see whether the Team is paused or stalled.

AwaitingSync:
  shown: [Reconciling]
  kinds: [XArgoApp]
  meaning: The app is out of sync, and its automatic sync is off.
  remedy: Run `argocd app sync NAME`.

BehaviourChanged:
  shown: [Command]
  kinds: [ArgoCDConfig, ArgoCDInstance]
  meaning: >-
    `argosy check-upgrade` has found that the new version of Argo CD behaves differently in a way that
    concerns this install.
  remedy: Follow the message before you upgrade.

BindingFailed:
  shown: [Stalled]
  kinds: [XNamespace]
  meaning: >-
    The instance in `spec.managedBy` cannot make its RoleBinding in this namespace. Someone else made one of
    that name, a finalizer holds it, or a quota or webhook refuses it.
  remedy: Remove the cause that the message names.

BindingPending:
  shown: [Reconciling]
  kinds: [XNamespace]
  meaning: The instance in `spec.managedBy` has not made its RoleBinding in this namespace yet.
  remedy: Wait. If it lasts, see whether that instance is stalled or paused.

BlueprintGone:
  shown: [Warning]
  kinds: [XNamespace, XArgoApp, ArgoCDInstance]
  meaning: A Blueprint has vanished without its teardown, and its objects and patches stay.
  remedy: Create the Blueprint again. To be rid of what it made, then delete it in the usual way.

BootstrapFailed:
  shown: [Stalled]
  kinds: [TargetCluster]
  meaning: >-
    Argosy cannot create Argo CD's ServiceAccount on the cluster, so the cluster has not joined. It keeps
    trying.
  remedy: >-
    Check that the cluster is up, and that the kubeconfig is an administrator's. If `kube-system` is closed
    there, set `spec.bootstrap.serviceAccountNamespace`.

CannotTravel:
  shown: [Stalled]
  kinds: [XNamespace]
  meaning: >-
    A Blueprint adds an object that cannot be carried to other clusters, such as a Secret or an entry with
    `readyWhen`.
  remedy: >-
    Leave that entry out for such namespaces, with `when: ${!has(spec.clusters)}`.

ChannelInUse:
  shown: [Command]
  kinds: [Platform]
  meaning: This edit removes a channel that instances follow. They will stay at their versions.
  remedy: Give those instances another channel first.

ChannelNotFound:
  shown: [Reconciling, Warning, Stalled]
  kinds: [ArgoCDInstance, Platform]
  meaning: >-
    The Platform has no channel of that name. A new instance waits, and one that runs stays at its version. A
    Platform whose `defaults.channel` is unknown is refused.
  remedy: Fix the name, add the channel to the Platform, or give the instance a `version`.

CheckCannotRun:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: >-
    A wave's check cannot send its request, because a Secret is missing or the host is not allowed. A rollout
    would wait at that wave.
  remedy: Create the Secret, or add the host to the Platform's `outbound.allowedHosts`.

CheckUnknown:
  shown: [Stalled]
  kinds: [FleetComponent]
  meaning: >-
    A check gave no answer for as long as `timeout`, so the rollout has halted. Nothing is rolled back.
  remedy: Fix the monitoring or the check, and run `argosy fleet retry COMPONENT`.

ChildrenNotReady:
  shown: [Reconciling]
  kinds: [defined, XNamespace, XArgoApp, ArgoCDInstance]
  meaning: Objects that a Blueprint makes are not ready, or wait for a value from another of its objects.
  remedy: Wait, or look at the objects that the message names.

ChildStalled:
  shown: [Stalled]
  kinds: [defined, XNamespace, XArgoApp, ArgoCDInstance]
  meaning: An object that a Blueprint makes has failed.
  remedy: Look at that object. The message quotes its status.

ClusterDeferred:
  shown: [Warning, Event]
  kinds: [FleetComponent]
  meaning: >-
    A cluster does not answer, and `onUnreachable: Defer` lets the rollout go on without it. It catches up
    when it is back.
  remedy: Bring the cluster back, or remove it with `argosy cluster leave NAME --force`.

ClusterFailed:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A change has failed on one cluster. It counts against `maxFailures`.
  remedy: Run `argosy fleet status COMPONENT` for the cause.

ClusterHeld:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A cluster is held. It is neither synced nor changed until the time in the message.

ClusterLeft:
  shown: [Event]
  kinds: [XNamespace]
  meaning: >-
    One of the namespace's clusters is leaving Argo CD. If it is gone before the team's roles are withdrawn,
    they stay there.
  remedy: After a forced leave, delete the RoleBindings on that cluster yourself.

ClusterNotAllowed:
  shown: [Stalled, Warning]
  kinds: [XNamespace]
  meaning: >-
    `spec.clusters` selects clusters that the Team may not use. It is only a warning if others are left.
  remedy: Select other clusters, or have the platform team widen the Team's `clusters`.

ClusterSecretExists:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: >-
    Someone else's Secret tells this Argo CD about its own cluster, so Argosy cannot keep the list of its
    namespaces current.
  remedy: Delete that Secret, or keep its `namespaces` current yourself.

ClusterSkipped:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: Someone has left a cluster out of the present revision.

ClustersLeftOut:
  shown: [Reconciling]
  kinds: [XArgoApp]
  meaning: The app is healthy elsewhere, but one of its clusters is held, skipped or does not answer.
  remedy: Release that cluster, undo the skip, or bring it back.

ClustersRemoved:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: The component is being removed from clusters. The message says whether their workloads stay.

ClusterStalled:
  shown: [Stalled, Command]
  kinds: [FleetComponent, XArgoApp]
  meaning: >-
    A cluster cannot get the change until someone acts. It may lack a label that a placeholder needs, or a
    component in `dependsOn` may not select it. For a team's app, its Namespace may be someone else's. Other
    clusters go on.
  remedy: Fix the cause that the message names, on the cluster or in the spec.

ClusterUnhealthy:
  shown: [Stalled, Warning]
  kinds: [FleetComponent]
  meaning: >-
    The component has failed, is unhealthy or cannot be reached on some cluster. It is only a warning while a
    rollout goes on within `maxFailures`.
  remedy: >-
    Run `argosy fleet status COMPONENT`, and fix the cause. A cluster that failed a check then needs `argosy
    fleet retry COMPONENT`, with `--hotfix NAME` if the check was a hotfix's.

CommitServerMissing:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: >-
    `hydrator.enabled` is true, but an instance runs no commit server, so nothing is hydrated.
  remedy: Run one as the Service `argocd-commit-server`, or name one in the parameter `commit.server`.

Comparing:
  shown: [Reconciling]
  kinds: [XArgoApp]
  meaning: Argo CD has not yet compared the app's present spec with its source.
  remedy: >-
    Wait. If it lasts, see whether the controller and repo server in the Platform's `instanceNamespace` run.

ComparisonError:
  shown: [Stalled]
  kinds: [XArgoApp]
  meaning: >-
    Argo CD cannot fetch or render the source, or cannot read the destination. The message is Argo CD's own.
  remedy: Check the URL, path and revision. A private repository needs a Repository in Argo CD's namespace.

Compatible:
  shown: [Compatible]
  kinds: [settings]
  meaning: The Argo CD in this namespace has everything that the resource uses.

Conflict:
  shown: [Stalled, Warning]
  kinds: [any]
  meaning: >-
    An object, key, name or URL that the resource needs is someone else's, or another resource claims it too.
    Argosy leaves it alone. FleetComponents that depend on each other in a circle show it too.
  remedy: >-
    Remove one of the two claims, or use another name. To hand over an object that Argosy did not make,
    annotate it `argosy.dev/adopt=true`. For a Namespace on another cluster, list it in the Team's
    `adoptNamespaces` instead.

Contested:
  shown: [Stalled]
  kinds: [any]
  meaning: >-
    Another writer has undone the same write more than ten times. Argosy now waits up to 30 s between repairs,
    and the object is wrong meanwhile.
  remedy: >-
    Stop the writer that the message names, or put what it wants into the spec. Only the audit log names one
    who deletes.

ControllerOff:
  shown: [Warning]
  kinds: [ArgoCDConfig]
  meaning: Notifications are set up, but this Argo CD runs no notifications controller.
  remedy: >-
    Set `spec.notifications.enabled: true` in the ArgoCDInstance, or install that controller.

CRDsMissing:
  shown: [Reconciling]
  kinds: [ArgoCDInstance, XArgoApp, XNamespace]
  meaning: The cluster lacks Argo CD's CRDs.
  remedy: Run `argosy install`.

CRDsTooOld:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: >-
    The cluster's Argo CD CRDs are older than this version, so the API server drops newer fields of
    Applications and projects.
  remedy: Run `argosy install --upgrade-argocd-crds`, or upgrade them with the tool that owns them.

CredentialsRejected:
  shown: [Stalled]
  kinds: [TargetCluster]
  meaning: The cluster answers 401 to Argo CD's credentials. It stays registered.
  remedy: >-
    With `spec.auth`, replace them in their Secret. Otherwise put the kubeconfig's Secret back, or run `argosy
    cluster join` again.

Cycle:
  shown: [Stalled]
  kinds: [Blueprint]
  meaning: Entries, loop variables or kinds of Blueprints depend on each other in a circle.
  remedy: Remove one link of the circle that the message shows.

DefaultChanged:
  shown: [Command]
  kinds: [ArgoCDConfig, ArgoCDInstance]
  meaning: >-
    `argosy check-upgrade` has found a key that you have not set, and whose default changes with the new
    version.
  remedy: To keep the old value, set the key.

DefaultHidden:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: >-
    A field has the value that the first release of Argosy stored unasked, and hides the Platform's default.
  remedy: Remove the field to inherit the default.

DefaultsSkipped:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: >-
    A block of the spec does not go with the Platform's default for it, so that block inherits nothing.
  remedy: Make the two fit, or write the whole block in the instance.

DeferralEnded:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A deferred cluster takes part in the rollout again.

Defining:
  shown: [Reconciling]
  kinds: [Blueprint]
  meaning: The API server does not serve the Blueprint's kind yet.
  remedy: Wait.

Degraded:
  shown: [Stalled]
  kinds: [XArgoApp]
  meaning: >-
    Argo CD finds one of the app's objects Degraded. For a workload, the message also says why its Pods do not
    run.
  remedy: Fix what the message names, often an image, a Secret or the namespace's quota.

Deleting:
  shown: [Reconciling]
  kinds: [any]
  meaning: >-
    Teardown waits for what the message names: an object with a finalizer, Argo CD, an approval or a window.
    An XNamespace also shows it while its Namespace is being deleted on another cluster.
  remedy: Wait, or see [a deletion hangs](../troubleshooting.md#a-deletion-hangs).

DeletingApplication:
  shown: [Reconciling]
  kinds: [XArgoApp]
  meaning: >-
    The app is being deleted, and Argo CD has yet to finish with its Application and, under `deletionPolicy:
    Delete`, its workloads.
  remedy: >-
    See whether Argo CD runs, and whether a delete hook or a finalizer is stuck. To leave the workloads and
    stop waiting for them, set `spec.deletionPolicy: Retain`.

DeletingNamespace:
  shown: [Reconciling]
  kinds: [XNamespace]
  meaning: The Namespace is being deleted, and the message says what is left in it.
  remedy: >-
    Remove what is stuck. To stop waiting, set `spec.deletionPolicy: Retain`.

DeletionError:
  shown: [Stalled]
  kinds: [XArgoApp]
  meaning: Argo CD cannot finish deleting the app's Application. The message is Argo CD's own.
  remedy: Fix what it names.

Delivering:
  shown: [Reconciling]
  kinds: [XNamespace]
  meaning: Argo CD has yet to compare or sync the namespace on some of its clusters.
  remedy: Wait. `argosy status xnamespace NAME` shows each cluster.

DeliveryFailed:
  shown: [Stalled]
  kinds: [XNamespace]
  meaning: Argo CD cannot render, compare or sync the namespace on a cluster. Argosy keeps trying.
  remedy: Follow the message. Check that Argo CD can read the chart in the Platform's `tenancy.delivery`.

DeliveryNotSetUp:
  shown: [Reconciling]
  kinds: [XNamespace]
  meaning: The namespace has `spec.clusters`, but the Platform names no chart that carries it there.
  remedy: >-
    Run `argosy init DIR --delivery` in the tenants repository, and add what it prints to the Platform.

DependencyMissing:
  shown: [Stalled, Warning]
  kinds: [ArgoCDInstance, Platform]
  meaning: >-
    A workload needs redis or a repo server, which is switched off and has no address. In the Platform's
    `defaults` it is only a warning.
  remedy: Switch it on, or give its address in `spec.locations`.

Deprecated:
  shown: [Warning]
  kinds: [ArgoCDConfig, Repository, RepositoryCredentials, Platform]
  meaning: The resource uses a field, key or service that is deprecated.
  remedy: Use the successor that the message names.

DexMissing:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: >-
    `argocd-cm` has a `dex.config`, but the instance has no dex, so nobody can sign in by it.
  remedy: >-
    Set `spec.dex.enabled: true`, or give `spec.locations.dex`.

Downgrade:
  shown: [Command]
  kinds: [Platform]
  meaning: This edit lowers a channel's version, and its instances will follow.
  remedy: Go ahead only if that is meant.

DriftRepaired:
  shown: [Event]
  kinds: [any]
  meaning: >-
    Someone changed or deleted one of the resource's objects, and Argosy put it back. The message names the
    fields and, if known, the writer.
  remedy: >-
    Make the change in the resource, or [pause it first](../troubleshooting.md#a-manual-edit-is-reverted).

Duplicate:
  shown: [Command]
  kinds: [any]
  meaning: The files define the same resource twice.
  remedy: Rename or remove one.

DuplicateCluster:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: Two cluster Secrets have the same name or server, so one is passed over.
  remedy: Delete one of them.

EmptyWave:
  shown: [Warning]
  kinds: [FleetComponent, RolloutPolicy]
  meaning: >-
    A wave selects no cluster or fewer than `minClusters`, or it takes all that are left and later waves get
    none.
  remedy: Compare the waves' selectors with the clusters' labels. `argosy fleet plan PATH` shows each wave.

Enforced:
  shown: [Warning]
  kinds: [ArgoCDConfig, CustomHealthCheck, ArgoCDInstance]
  meaning: >-
    A value is not used, because the Platform's `instances.config` sets it for all instances. The rest of the
    resource applies.
  remedy: Remove it, or ask the platform team to change the rule.

ExpiresSoon:
  shown: [Warning]
  kinds: [TargetCluster]
  meaning: The credentials in `spec.auth` end within a week or have ended, and Argosy cannot renew them.
  remedy: Replace them in their Secret.

ExpressionFailed:
  shown: [Stalled, Warning]
  kinds: [defined, XNamespace, XArgoApp, ArgoCDInstance, Blueprint]
  meaning: >-
    A Blueprint's template fails for this resource, which keeps its last good objects. It is a warning for a
    status field, and on a Blueprint whose edit would fail for some resources.
  remedy: >-
    Change the value that the message quotes, or guard the expression with `has()`, `.?` or a default.

Forbidden:
  shown: [Stalled, Reconciling]
  kinds: [any]
  meaning: >-
    With `Stalled`, the resource asks for something that the Platform does not allow or that is reserved. With
    `Reconciling`, the operator itself lacks a right, usually for a kind that a Blueprint makes. In `argosy
    diff` it can also be a right that you lack.
  remedy: >-
    Change the field that the message names, or ask the platform team to allow it. For the operator, add the
    quoted rule to a ClusterRole labelled `argosy.dev/aggregate-to-operator: "true"`.

GateFailed:
  shown: [Stalled]
  kinds: [FleetComponent]
  meaning: >-
    A gate holds a whole wave until someone acts. The built-in gates of a wave only wait, and show as
    `Progressing`, `Soaking` or `AwaitingApproval`.
  remedy: Fix what the message names.

Halted:
  shown: [Stalled]
  kinds: [FleetComponent]
  meaning: >-
    More clusters have failed than `maxFailures` allows, so the rollout has stopped. It stays halted even if
    they recover.
  remedy: >-
    Fix the spec, or use `argosy fleet retry`, `rollback` or `skip`. See [recovering a halted
    rollout](../tasks/halted-rollout.md).

HeldBack:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: >-
    Its channel has a new version that would break a setting, so the instance stays at the version that it
    runs.
  remedy: Fix what `status.heldBack` lists. The instance then moves by itself.

HistoryDelayed:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: A FleetRevision cannot be written or read. The rollout goes on, and its entries wait.
  remedy: Fix the cause that the message quotes, such as a quota. Delete a record that cannot be read.

HoldEnded:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A cluster is no longer held, and catches up.

HostNotAllowed:
  shown: [Stalled, Reconciling]
  kinds: [TargetCluster]
  meaning: >-
    The operator may not contact this server or proxy for a resource outside the platform's own namespaces.
  remedy: Ask the platform team to add the host to `outbound.allowedHosts`.

HotfixComplete:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A hotfix has passed all waves.

HotfixFailed:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A hotfix has failed on one cluster.
  remedy: Run `argosy fleet status COMPONENT` for the cause.

HotfixHalted:
  shown: [Stalled, Event]
  kinds: [FleetComponent]
  meaning: >-
    A hotfix has failed on more clusters than `maxFailures` allows, or a check stayed unknown. Nothing is
    rolled back.
  remedy: >-
    Edit the hotfix, or run `argosy fleet retry COMPONENT --hotfix NAME`. To take it off, run `argosy fleet
    rollback COMPONENT --hotfix NAME`.

HotfixProgressing:
  shown: [Reconciling]
  kinds: [FleetComponent]
  meaning: A hotfix is on its way through the waves.
  remedy: >-
    Wait. If the message asks for approval, run `argosy fleet approve COMPONENT --hotfix NAME`. If it names a
    closed ChangeWindow, give the hotfix `ignoreWindows: true`.

HotfixRetired:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A hotfix has left the spec. Each cluster keeps it until the next revision arrives there.

HotfixRetried:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A hotfix is being tried again.

HotfixRolledBack:
  shown: [Stalled]
  kinds: [FleetComponent]
  meaning: Someone has taken a hotfix off the clusters, but it is still in the spec.
  remedy: Edit or remove it, or run `argosy fleet retry COMPONENT --hotfix NAME`.

HotfixRollingBack:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A hotfix is being taken off all clusters.

HotfixStarted:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A new or edited hotfix has begun its way through the waves.

Idle:
  shown: [Reconciling]
  kinds: [FleetComponent]
  meaning: The component selects no cluster, and a wave waits for its `minClusters`.
  remedy: Compare `spec.clusters` with the clusters' labels.

Incompatible:
  shown: [Stalled, Warning, Compatible]
  kinds: [settings, XArgoApp, FleetComponent, Platform]
  meaning: >-
    This version of Argo CD does not support a key or field. One that it has dropped is an error. One that it
    does not have yet is a warning.
  remedy: Remove it, use the successor that the message names, or upgrade Argo CD.

InstancesExist:
  shown: [Reconciling]
  kinds: [Blueprint]
  meaning: The Blueprint is being deleted, and stays in force while resources of its kind exist.
  remedy: Delete those resources.

InternalError:
  shown: [Stalled]
  kinds: [any]
  meaning: Argosy has failed on this resource because of a bug. Its objects stay as they are.
  remedy: Report it, with the operator's log or the files.

InUse:
  shown: [Reconciling]
  kinds: [Platform, Team]
  meaning: It is being deleted, and stays in force while resources that it governs exist.
  remedy: Delete those first. To go on without its rules, remove its finalizer.

InvalidLua:
  shown: [Stalled]
  kinds: [CustomHealthCheck]
  meaning: The script does not compile, or passes its limit of time or memory.
  remedy: Fix it. The language is Lua 5.1.

InvalidSpec:
  shown: [Stalled]
  kinds: [any]
  meaning: A field is wrong. The last good objects stay.
  remedy: Fix the field that the message names. `argosy validate PATH` shows its line.

InvalidSpecError:
  shown: [Stalled]
  kinds: [XArgoApp]
  meaning: >-
    Argo CD refuses the Application, for example because its project does not allow the source or the
    destination. The message is Argo CD's own.
  remedy: Fix what it names.

Joined:
  shown: [Event]
  kinds: [TargetCluster]
  meaning: The cluster has joined, and Argo CD has its first token.

Joining:
  shown: [Reconciling]
  kinds: [TargetCluster]
  meaning: Argosy is setting up Argo CD's ServiceAccount on the cluster.
  remedy: Wait.

KindNotServed:
  shown: [Stalled, Reconciling, Warning]
  kinds: [any]
  meaning: >-
    The cluster has no CRD for a kind that the resource needs, such as an HTTPRoute or a ServiceMonitor.
    Missing monitoring is only a warning.
  remedy: >-
    Install that CRD, or remove the field that needs it. For one of Argosy's own, run `argosy install`.

KubeconfigRefused:
  shown: [Stalled, Warning]
  kinds: [TargetCluster]
  meaning: >-
    The kubeconfig is invalid or too large, or it names a program or a local file. For a cluster that has
    joined it is only a warning.
  remedy: Store one that embeds its credentials, or use `argosy cluster join`.

Leaving:
  shown: [Reconciling]
  kinds: [TargetCluster]
  meaning: The cluster is being taken out of the ApplicationSets.
  remedy: Wait.

LeftBehind:
  shown: [Command, Event]
  kinds: [XArgoApp, XNamespace]
  meaning: >-
    A change takes a namespace or an app off a cluster. Its workloads keep running there, and nothing syncs
    them.
  remedy: Delete them on that cluster once they are not needed.

LeftOut:
  shown: [Stalled]
  kinds: [defined, XNamespace, XArgoApp, ArgoCDInstance]
  meaning: >-
    A Blueprint's expression reads an entry that its `when` or an empty `forEach` leaves out. Nothing is
    deleted.
  remedy: Give the reader the same `when`, or guard it with `has(resources.ID)`.

LimitExceeded:
  shown: [Stalled, Reconciling]
  kinds: [any]
  meaning: The resource passes a limit on size, nesting or the processor time of one plan.
  remedy: Shorten or split it. The message names the limit.

LogsNotGranted:
  shown: [Warning]
  kinds: [ArgoCDConfig]
  meaning: >-
    The RBAC policy lets users see applications but not their logs, which need a rule of their own from Argo
    CD 3.0 on.
  remedy: Allow or deny `get` on the resource `logs`.

LookUpFailed:
  shown: [Stalled, Warning]
  kinds: [FleetComponent, XArgoApp]
  meaning: >-
    `follow` cannot read the repository, or may not. The clusters keep what they have. It stalls only if a new
    branch or range must be resolved first.
  remedy: >-
    Check the URL and the credentials. Outside the platform's namespaces, and for a team's app, the Platform's
    `outbound.allowedHosts` must list the host.

LuaNotRun:
  shown: [Reconciling]
  kinds: [CustomHealthCheck]
  meaning: The process that tries the script gave no result.
  remedy: Wait, as it is tried again. If it lasts, read the operator's log.

LuaPending:
  shown: [Reconciling]
  kinds: [CustomHealthCheck]
  meaning: The script and its tests are being run.
  remedy: Wait.

MajorChange:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: The instance is moving to another major version of Argo CD, whose defaults and settings differ.
  remedy: Run `argosy check-upgrade --to VERSION`.

Misread:
  shown: [Command]
  kinds: [any]
  meaning: >-
    The YAML does not say what it seems to. A key is given twice, a key such as `no` is read as a boolean, or
    a value such as `1.10` is read as a number and loses a digit.
  remedy: Remove the second key, or put the text in quotes.

MovingRevision:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: >-
    `targetRevision` looks like a branch or a range. When it moves, all clusters follow at once, past the
    waves and past any ChangeWindow.
  remedy: Add `follow`, or name a version, a tag or a commit.

Mutated:
  shown: [Warning]
  kinds: [any]
  meaning: A mutating webhook changes the values of a Secret that Argosy writes, and Argosy leaves them so.
  remedy: >-
    Unless that is meant, exempt the Secret from the webhook. Then remove the keys that the message names, and
    Argosy writes them again.

NamespaceNotFound:
  shown: [Command]
  kinds: [any]
  meaning: >-
    `argosy diff` has found a resource for a namespace that does not exist, and that the files do not make.
  remedy: Fix the name, or merge its XNamespace no later than this resource.

NamespaceNotReady:
  shown: [Reconciling]
  kinds: [XArgoApp]
  meaning: >-
    The destination's XNamespace does not hold its Namespace yet, or is ready on none of its clusters.
  remedy: Wait. If it lasts, run `argosy status xnamespace NAME`.

NamespaceTerminating:
  shown: [Reconciling]
  kinds: [XNamespace]
  meaning: The Namespace is being deleted. Argosy makes it again once it is gone.
  remedy: If it lasts, the Namespace's conditions say what is left in it.

NameTaken:
  shown: [Warning]
  kinds: [ClusterDiscovery]
  meaning: A Secret is passed over, because its cluster's name is reserved or belongs to another cluster.
  remedy: >-
    Give the cluster another name. To hand over a TargetCluster that someone else made, annotate it
    `argosy.dev/adopt=true`.

NoClusters:
  shown: [Stalled, Warning]
  kinds: [FleetComponent, XNamespace, XArgoApp]
  meaning: >-
    A selector matches no cluster. An app stalls if the `clusters` of its Team, its XNamespace and its own
    together leave none.
  remedy: Compare the selectors with `kubectl get targetclusters -A --show-labels`.

NoKubeconfig:
  shown: [Warning]
  kinds: [ClusterDiscovery]
  meaning: A Secret matches, but has no kubeconfig under `spec.key`.
  remedy: Check the key and the selector.

NoLabels:
  shown: [Warning]
  kinds: [ClusterDiscovery]
  meaning: >-
    The object in `spec.labelsFrom` does not exist, or its kind is not served. Its cluster is neither added
    nor changed.
  remedy: Create the object, or fix `apiVersion` and `kind`.

NoName:
  shown: [Warning]
  kinds: [ClusterDiscovery]
  meaning: A Secret lacks the label in `spec.nameFromLabel`, and is passed over.
  remedy: Add the label.

NoOpening:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: A cluster waits for its windows, and no time is in sight at which all of them are open.
  remedy: >-
    During an open-ended freeze this is expected; a rollback or a hotfix with `ignoreWindows` still passes.
    Otherwise give the freeze an end, or make the windows overlap.

NotAccepted:
  shown: [Stalled]
  kinds: [XNamespace]
  meaning: The instance in `spec.managedBy` leaves this namespace out of its `acceptNamespaces`.
  remedy: Ask that instance's team to add it.

NotFound:
  shown: [Stalled, Reachable]
  kinds: [Repository]
  meaning: >-
    The server has no such repository. Some hosts give this answer to credentials that may not see it.
  remedy: Check the URL, and what the credentials may read.

NotGranted:
  shown: [Stalled, Reconciling]
  kinds: [XArgoApp]
  meaning: >-
    No XNamespace grants the app its destination: there is none, or it does not list the app.
  remedy: Create the XNamespace, or have its team add the app's name to `spec.apps`.

NotificationDropped:
  shown: [Warning, Event]
  kinds: [FleetComponent]
  meaning: A receiver in `notify` was away for so long that the oldest messages were dropped.
  remedy: Fix the receiver. `argosy fleet history COMPONENT` shows what happened meanwhile.

NotificationFailed:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: Messages do not reach a receiver in `notify`. The rollout goes on, and Argosy keeps trying.
  remedy: Check its URL and its Secret, and that the Platform allows its host.

NotificationsBroken:
  shown: [Stalled, Warning]
  kinds: [ArgoCDConfig, ArgoCDInstance]
  meaning: >-
    Someone else's key in `argocd-notifications-cm` is faulty, so Argo CD sends no notification at all.
  remedy: Fix or remove the key that the message names.

NotObserved:
  shown: [Command]
  kinds: [any]
  meaning: >-
    `argosy status -o json` gives this while the operator has not reported on the resource's latest change.
  remedy: >-
    Wait a moment. If it lasts, see [a resource has no
    status](../troubleshooting.md#a-resource-has-no-status).

NotOnClusters:
  shown: [Stalled]
  kinds: [XArgoApp]
  meaning: >-
    The app has `clusters`, `overrides`, `follow` or `rolloutPolicy`, but its namespace is on the hub.
  remedy: Remove the field, or give the XNamespace `clusters`.

NotProbed:
  shown: [Reachable]
  kinds: [Repository]
  meaning: The operator does not try this repository, and the message says why. Argo CD has it all the same.
  remedy: >-
    Nothing is needed. If the host is not allowed and you want a probe, have it added to the Platform's
    `outbound.allowedHosts`.

NotSuspended:
  shown: [Command]
  kinds: [XNamespace]
  meaning: >-
    `argosy diff` has found that a Team's last namespace would go while the Team is not suspended.
  remedy: Suspend the Team first. See [offboarding a team](../tasks/offboard-a-team.md).

NotTheTeamsFile:
  shown: [Command]
  kinds: [XNamespace, XArgoApp]
  meaning: A Team's resource is outside that Team's `files`, or someone else's is inside them.
  remedy: Move the resource to a file of its own team.

NotTheTeamsName:
  shown: [Stalled]
  kinds: [XNamespace, XArgoApp]
  meaning: A name is not among its Team's `names`, or is another Team's. The resource keeps what it has.
  remedy: Use one of the Team's names, or have the platform team add this one.

NullDropped:
  shown: [Command]
  kinds: [XArgoApp, FleetComponent, ArgoCDInstance]
  meaning: >-
    A `null` in Helm values or in a patch is lost by a client-side apply, so the key that it should remove
    stays.
  remedy: >-
    Use `kubectl apply --server-side`. Under Argo CD, add the annotation `argocd.argoproj.io/sync-options:
    ServerSideApply=true`.

NumberRounded:
  shown: [Warning]
  kinds: [XArgoApp, FleetComponent]
  meaning: An integer in Helm values is above 2^53, where Argo CD and Helm round it.
  remedy: Put it in quotes.

OutsideNamespace:
  shown: [Stalled]
  kinds: [Blueprint, defined, ArgoCDInstance]
  meaning: A Blueprint for a namespaced kind yields a cluster-scoped object, or one in another namespace.
  remedy: >-
    Keep the object in the resource's namespace, or make it from a kind with `scope: Cluster`.

OverBudget:
  shown: [Stalled, Warning]
  kinds: [XNamespace, Team]
  meaning: >-
    The namespace or its quota does not fit into its Team's budget, and keeps the quota that it had. The Team
    warns if it already holds more than its budget.
  remedy: >-
    Lower a quota, delete a Namespace that is not needed, or have the budget raised. `argosy status --team
    NAME` shows its use.

Overridden:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: Two overrides or hotfixes set the same field on one cluster, and the later one wins.
  remedy: Reorder them if that is not meant.

Patched:
  shown: [Patched]
  kinds: [XNamespace, XArgoApp, ArgoCDInstance]
  meaning: Blueprints patch this resource's objects. The message names them.

PatchFailed:
  shown: [Reconciling]
  kinds: [XNamespace, XArgoApp, ArgoCDInstance]
  meaning: A Blueprint with patches fails for this new resource, so nothing is made for it.
  remedy: Fix the value or the Blueprint. `argosy validate` on both shows the expression that fails.

Patching:
  shown: [Reconciling]
  kinds: [XNamespace]
  meaning: >-
    The pull secrets of the default ServiceAccount are being set, or Kubernetes has yet to make that account.
  remedy: Wait.

PathsIneffective:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: >-
    `follow.paths` leaves out a folder that a source reads, names a path that no repository has, or cannot be
    judged for this repository.
  remedy: Follow the message. List every folder that the manifests read.

Paused:
  shown: [Paused, Ready, Command]
  kinds: [any]
  meaning: >-
    The resource has the annotation `argosy.dev/paused`, so Argosy does not change its objects. `Ready` is
    Unknown.
  remedy: Run `argosy resume KIND NAME` when the incident is over.

PauseFailed:
  shown: [Stalled, Paused]
  kinds: [any]
  meaning: >-
    The pause is not in force. It needs a write, such as the one that stops an app's automatic sync, and that
    has failed.
  remedy: Fix the cause that the message quotes. Argosy keeps trying.

Pausing:
  shown: [Command]
  kinds: [any]
  meaning: >-
    `argosy status -o json` gives this until the operator confirms a pause. Argo CD may still sync.
  remedy: Wait a moment. If it lasts, see whether the operator runs.

Pending:
  shown: [Reconciling]
  kinds: [RolloutAction]
  meaning: The component has not taken the action in yet.
  remedy: Wait. If it lasts, see whether the component is paused or invalid.

PlatformConfigUnmet:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: >-
    A part of the Platform's `instances.config` is not in force here, because a Secret is missing, this
    version lacks a key, or a write is refused.
  remedy: Follow the message. A Secret that `config` names must be in the instance's own namespace.

PlatformInvalid:
  shown: [Reconciling]
  kinds: [any]
  meaning: The stored Platform is invalid, so what depends on it waits and keeps its objects.
  remedy: Fix the Platform. `argosy status platform default` says how.

PlatformMissing:
  shown: [Reconciling]
  kinds: [ArgoCDInstance]
  meaning: The instance has inherited defaults from a Platform that is gone.
  remedy: Restore the Platform, or apply one with an empty `spec`.

PodSecurity:
  shown: [Stalled, Warning]
  kinds: [ArgoCDInstance, ConfigManagementPlugin]
  meaning: >-
    A volume, container or patch breaks the `restricted` Pod Security Standard. In the platform's own
    namespaces it is only a warning.
  remedy: Remove it. In the platform's namespaces, make sure that the namespace allows it.

PodsRefused:
  shown: [Stalled]
  kinds: [ArgoCDInstance]
  meaning: A quota, Pod Security or another policy refuses a workload's Pods.
  remedy: Change the workload or the namespace to suit. The message quotes the refusal.

Probing:
  shown: [Reconciling, Reachable]
  kinds: [Repository]
  meaning: Argo CD has the repository, and the operator is trying its URL.
  remedy: Wait.

Progressing:
  shown: [Reconciling]
  kinds: [FleetComponent, XArgoApp]
  meaning: >-
    A change is on its way. The message names the wave, and the cluster, check, window or other component that
    it waits for.
  remedy: Wait, or see [a rollout does not move](../troubleshooting.md#a-rollout-does-not-move).

ProxyIgnored:
  shown: [Warning]
  kinds: [TargetCluster]
  meaning: The cluster has a proxy, which Argo CD ignores before 2.14.
  remedy: Upgrade Argo CD.

Pruned:
  shown: [Event]
  kinds: [any]
  meaning: Argosy has deleted an object that the resource no longer needs.

Reachable:
  shown: [Reachable]
  kinds: [Repository]
  meaning: The repository answers the operator.

Reconciled:
  shown: [Ready]
  kinds: [any]
  meaning: Everything is applied and works.

Recorded:
  shown: [Ready]
  kinds: [FleetRevision]
  meaning: The resource is a record of history, and is always Ready.

Recovered:
  shown: [Event]
  kinds: [any]
  meaning: The resource is no longer stalled.

ReferenceInvalid:
  shown: [Reconciling, Warning]
  kinds: [any]
  meaning: >-
    A resource or Secret that this one refers to exists, but cannot be used. The last good objects stay.
  remedy: Fix the one that the message names.

ReferenceNotFound:
  shown: [Reconciling, Stalled, Warning]
  kinds: [any]
  meaning: >-
    A Secret, a key or another resource that this one refers to does not exist. The last good objects stay.
  remedy: Create it, or fix the name. Argosy goes on by itself.

ReferenceNotReady:
  shown: [Warning]
  kinds: [ArgoCDConfig]
  meaning: >-
    A notification service, template or trigger is defined by another ArgoCDConfig, which is not in effect.
  remedy: See that resource's status.

Refused:
  shown: [Stalled, Warning]
  kinds: [any]
  meaning: >-
    A quota, policy or webhook refuses one of Argosy's writes. It is only a warning for a rollout's history,
    and in a namespace that invites an instance. On a RolloutAction, the rollout has refused the action, for
    example because its revision is no longer current.
  remedy: >-
    Fix the cause that the message quotes, and Argosy tries again. An action is final, so create a new one.

Released:
  shown: [Event]
  kinds: [any]
  meaning: Argosy has left an object in place, and no longer manages it.

Releasing:
  shown: [Reconciling]
  kinds: [ArgoCDConfig, CustomHealthCheck]
  meaning: The resource is being deleted, and its keys are being removed from Argo CD's ConfigMaps.
  remedy: Wait. If that write is refused, the message says why.

RemovalDeferred:
  shown: [Warning]
  kinds: [Blueprint]
  meaning: >-
    An edit deletes some objects only later, once no entry is pending, so a diff does not show them go.
  remedy: Check that the objects in the message may be deleted.

RemovalsApproved:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: The removal from more clusters than `maxRemovals` was approved.

RemovalsNeedApproval:
  shown: [Stalled]
  kinds: [FleetComponent]
  meaning: >-
    More clusters than `maxRemovals` would lose the component at once. None does, and no wave passes
    meanwhile.
  remedy: >-
    If that is meant, run `argosy fleet approve COMPONENT --removals`. Otherwise fix the selector or the
    labels.

Removing:
  shown: [Reconciling]
  kinds: [Blueprint]
  meaning: >-
    The Blueprint is being deleted, and its objects and patches are being removed from the resources that it
    extends.
  remedy: Fix, resume or delete any of those that is refused or paused.

RemovingApplications:
  shown: [Reconciling]
  kinds: [TargetCluster]
  meaning: The cluster is leaving, and waits for its Applications to go.
  remedy: Wait. If the cluster is gone for good, run `argosy cluster leave NAME --force`.

RenderFailed:
  shown: [Command]
  kinds: [XArgoApp, FleetComponent]
  meaning: With `--manifests`, a source cannot be rendered. The message quotes the error.
  remedy: Fix the chart, the kustomization or the values.

RenewalFailed:
  shown: [Stalled]
  kinds: [TargetCluster]
  meaning: >-
    Argosy cannot renew Argo CD's token or update its account. The old token works until it expires, and
    Argosy keeps trying.
  remedy: >-
    If the cluster refuses, as it does when you widen `spec.namespaces`, put the kubeconfig's Secret back or
    run `argosy cluster join` again.

Replaced:
  shown: [Event]
  kinds: [any]
  meaning: Argosy has deleted an object and made it again, because an immutable field changed.

RepoServerUnfit:
  shown: [Reconciling]
  kinds: [ConfigManagementPlugin]
  meaning: The repo server lacks a volume that a plugin's sidecar must share with it.
  remedy: Add the volume as Argo CD's own manifests have it.

RequestFailed:
  shown: [Reconciling]
  kinds: [any]
  meaning: >-
    A request to the API server keeps failing, as when another tool's webhook is down. Argosy keeps trying.
  remedy: If it lasts, fix the cause that the message quotes.

Resolving:
  shown: [Reconciling]
  kinds: [FleetComponent]
  meaning: >-
    `follow` is looking up the branches, tags and ranges of the spec.
  remedy: Wait.

Resuming:
  shown: [Reconciling]
  kinds: [Team, ArgoCDInstance]
  meaning: A Team is no longer suspended, and its roles, apps and Argo CD are coming back.
  remedy: Wait.

RetiredSecretReturned:
  shown: [Warning]
  kinds: [Repository, RepositoryCredentials]
  meaning: A repository Secret that Argosy retired has its label again, so Argo CD may use either Secret.
  remedy: >-
    Remove its `argocd.argoproj.io/secret-type` label and the `argosy.dev/adopt` annotation where it comes
    from, such as git.

RevocationFailed:
  shown: [Reconciling, Warning]
  kinds: [TargetCluster]
  meaning: >-
    Argosy cannot delete Argo CD's ServiceAccount on the cluster, as the cluster leaves or changes to
    `spec.auth`. It keeps trying.
  remedy: >-
    Bring the cluster back. If it is leaving and gone for good, run `argosy cluster leave NAME --force`.

RoleNotWithdrawn:
  shown: [Stalled]
  kinds: [XNamespace]
  meaning: A role that was withdrawn may still stand on a cluster to which Argo CD cannot sync.
  remedy: >-
    Fix that cluster, which `argosy status xnamespace NAME` shows. If it is urgent, delete the RoleBinding
    there by hand.

RolledBack:
  shown: [Stalled]
  kinds: [FleetComponent]
  meaning: The clusters have returned to an earlier revision, so the fleet differs from the spec.
  remedy: >-
    Fix or revert the spec, or run `argosy fleet retry COMPONENT`. See [recovering a halted
    rollout](../tasks/halted-rollout.md).

RollingBack:
  shown: [Stalled, Event]
  kinds: [FleetComponent]
  meaning: The clusters are returning to an earlier revision, after a failure or on request.
  remedy: Wait until the reason is `RolledBack`. `argosy fleet status COMPONENT` shows what is left.

RollingOut:
  shown: [Reconciling]
  kinds: [ConfigManagementPlugin]
  meaning: The repo server's new Pods, with the sidecar, are not ready yet.
  remedy: Wait. The message gives the cause if one is known.

RolloutComplete:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A revision has passed all waves. The Event is a warning if clusters have failed on the way.

RolloutHalted:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: The rollout has halted.
  remedy: See `Halted` and `CheckUnknown`.

RolloutPaused:
  shown: [Reconciling]
  kinds: [XArgoApp]
  meaning: The app's FleetComponent is paused, so nothing syncs on any of its clusters.
  remedy: Run `argosy resume fleetcomponent NAME` with the name in the message.

RolloutRetried:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A revision is being tried again.

RolloutStarted:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A new revision has begun its way through the waves.

SchemaTooNarrow:
  shown: [Stalled]
  kinds: [Blueprint]
  meaning: Stored resources would not pass the Blueprint's new schema.
  remedy: Change those resources first, or keep the schema wide enough.

SettingsPending:
  shown: [Reconciling]
  kinds: [ArgoCDInstance]
  meaning: The workloads wait for the first settings to reach `argocd-cm`, so that they start only once.
  remedy: Wait. If it lasts, the instance's Events say why that write fails.

SharedDatabase:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: Another instance uses the same redis database, so apps of one name overwrite each other's cache.
  remedy: Give each instance a `database` of its own.

SidecarFailing:
  shown: [Stalled]
  kinds: [ConfigManagementPlugin]
  meaning: The plugin's sidecar does not start.
  remedy: Check its image and volumes, and read that container's log in the repo server's Pod.

SkipUndone:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A skipped cluster takes part in the revision again.

Soaking:
  shown: [Reconciling]
  kinds: [FleetComponent]
  meaning: A wave's clusters are healthy, and must stay so for its `soak`.
  remedy: Wait, or end the soak with `argosy fleet approve COMPONENT --skip-soak`.

SoakSkipped:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: Someone has ended a wave's soak early.

SourceMissing:
  shown: [Warning]
  kinds: [ClusterDiscovery, TargetCluster]
  meaning: >-
    The Secret in which a cluster was discovered is gone or no longer matches. The cluster stays registered.
  remedy: Put the Secret back. If the cluster is gone too, run `argosy cluster leave NAME --force`.

SplitCache:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: The server reads another redis than the controller writes to, so it shows no resource trees.
  remedy: Give both the same redis.

StateUnreadable:
  shown: [Stalled]
  kinds: [FleetComponent]
  meaning: >-
    The rollout's state on the ApplicationSet is damaged, or was written by a newer Argosy. Nothing changes.
  remedy: >-
    Go back to the newer Argosy, or restore the ApplicationSet. Deleting it keeps the workloads, and starts
    again at the first wave.

StoppingControllers:
  shown: [Reconciling]
  kinds: [ArgoCDInstance]
  meaning: The instance is being deleted, and waits for the Pods of its controllers to stop.
  remedy: Wait. If it lasts, look at those Pods and their node.

Suspending:
  shown: [Reconciling]
  kinds: [Team, ArgoCDInstance]
  meaning: A Team is suspended, and its resources have yet to follow, or its Argo CD's Pods to stop.
  remedy: Wait.

SyncError:
  shown: [Stalled]
  kinds: [XArgoApp]
  meaning: >-
    Argo CD's automatic sync has failed or is held back, for example because it would delete everything. The
    message is Argo CD's own.
  remedy: Fix the source. To try the same revision again, run `argocd app sync NAME`.

SyncFailed:
  shown: [Stalled]
  kinds: [XArgoApp]
  meaning: >-
    A sync or one of its hooks has failed. A kind that "is not permitted in project" is cluster-scoped, or
    among the Platform's `deniedKinds`.
  remedy: >-
    Fix the source, or ask the platform team for an exception. Once Argo CD has used up its retries, run
    `argocd app sync NAME`.

Syncing:
  shown: [Reconciling]
  kinds: [XArgoApp]
  meaning: >-
    The app is not yet synced and healthy. The message says why Pods do not run, or that a sync window may
    hold it.
  remedy: Wait, or fix what the message names.

SyncWindowIneffective:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: >-
    A sync window of the component's project does not do what it seems to. It may list clusters by name, or
    have an unknown time zone.
  remedy: Fix the window in the AppProject as the message says.

TeamNotFound:
  shown: [Reconciling]
  kinds: [XNamespace, XArgoApp]
  meaning: >-
    The resource needs a Team that does not exist: one was in force and is gone, or the namespace has
    `spec.clusters`.
  remedy: Create or restore the Team. To go on without a former one, run the command in the message.

TeamSuspended:
  shown: [Warning]
  kinds: [XNamespace, XArgoApp, ArgoCDInstance]
  meaning: >-
    Its Team is suspended. The team has no roles, its apps do not sync, and its own Argo CD is scaled to zero.
  remedy: >-
    To end that, remove `suspended` from the Team. If the Team is gone, an instance's message has the command
    that starts it again.

Terminating:
  shown: [Reconciling]
  kinds: [any]
  meaning: An object that the resource needs is being deleted. Argosy makes it again once it is gone.
  remedy: If it lasts, look at that object's finalizers.

TimeZoneUnknown:
  shown: [Stalled]
  kinds: [ChangeWindow]
  meaning: The time zone of some clusters is missing or unknown, so the window is closed for them.
  remedy: Give them the label or annotation that `spec.timeZone` reads, with a name like `Europe/Berlin`.

TokenRenewed:
  shown: [Event]
  kinds: [TargetCluster]
  meaning: Argo CD has a new token for the cluster.

TooLarge:
  shown: [Stalled]
  kinds: [FleetComponent, ArgoCDConfig, CustomHealthCheck, ConfigManagementPlugin]
  meaning: >-
    The resource would make a shared object pass a limit: an ApplicationSet, one of Argo CD's ConfigMaps, or
    the repo server's sidecars. Nothing of the change is applied.
  remedy: >-
    Shorten or split it. For a component, move values into `valueFiles`, or share the clusters between two
    components.

TypedFieldExists:
  shown: [Warning]
  kinds: [ArgoCDConfig]
  meaning: A key in `extra` has a field of its own.
  remedy: Use the field that the message names.

Unauthenticated:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: The repo server is exposed, and whoever reaches it can use it and read its cache.
  remedy: Keep `allowFrom` narrow.

Unencrypted:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: Credentials travel without TLS, to a repo server elsewhere or to an exposed redis.
  remedy: Use TLS, unless a service mesh encrypts that traffic.

UnknownCluster:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: A selector's `names` has a cluster that the component does not have.
  remedy: Fix or remove the name.

UnknownError:
  shown: [Stalled]
  kinds: [XArgoApp]
  meaning: Argo CD reports an error of its controller for this app. The message is Argo CD's own.
  remedy: Read the log of Argo CD's application controller.

UnknownHostKey:
  shown: [Stalled, Reachable]
  kinds: [Repository]
  meaning: Argo CD does not know the SSH host's key.
  remedy: Add the output of `ssh-keyscan` to `sshKnownHosts` in an ArgoCDConfig.

UnknownVolume:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: A container mounts a volume that its Pod does not have.
  remedy: Add the volume, or fix the name.

Unreachable:
  shown: [Stalled, Warning, Reachable]
  kinds: [TargetCluster, XNamespace, Repository]
  meaning: >-
    A cluster or a repository does not answer the operator. A cluster stays registered. A Repository only
    warns, as the repo server may have a route that the operator lacks.
  remedy: >-
    See [a cluster is unreachable](../troubleshooting.md#a-cluster-is-unreachable). For a Repository, check
    the URL, or set `probe: false` if only Argo CD can reach it.

Unreadable:
  shown: [Command]
  kinds: [any]
  meaning: A file is not valid YAML or JSON, or passes a limit on input.
  remedy: Fix the line that the message names.

UntrustedCertificate:
  shown: [Stalled, Reachable]
  kinds: [Repository]
  meaning: The server's certificate is not trusted.
  remedy: Add its authority to `tlsCertificates` in an ArgoCDConfig.

Unused:
  shown: [Warning]
  kinds: [ArgoCDInstance]
  meaning: The ApplicationSet controller is given a redis location, but does not use redis.
  remedy: Remove the location.

Unverified:
  shown: [Stalled]
  kinds: [RolloutAction]
  meaning: >-
    The API server did not vouch for the action's author, because the admission policy
    `argosy-rollout-actions` is missing, changed or newer than the action. The action never counts.
  remedy: Put the policy back with `argosy install` or `helm upgrade`, and run the command again.

UnverifiedTLS:
  shown: [Warning]
  kinds: [TargetCluster, ArgoCDInstance]
  meaning: A server's certificate is not checked, so whoever is in between can take the credentials.
  remedy: Give its certificate authority, in the field that the message names.

UpgradePending:
  shown: [Reconciling]
  kinds: [ArgoCDInstance]
  meaning: Its channel has a new version, and its settings are being checked against it.
  remedy: Wait.

VersionTooNew:
  shown: [Warning]
  kinds: [ArgoCDInstance, Platform]
  meaning: >-
    The version is newer than this Argosy knows. An instance that asks for it is set up like the newest that
    Argosy does know, and a channel moves no running instance to it.
  remedy: Correct the version, or upgrade Argosy.

VersionTooOld:
  shown: [Stalled]
  kinds: [ArgoCDInstance]
  meaning: >-
    The version, or an image's tag, is below the Platform's `minVersion` or the oldest that Argosy can run.
    What runs keeps running.
  remedy: Raise the version. On a channel, fix what `status.heldBack` lists.

VersionUnknown:
  shown: [Compatible]
  kinds: [settings]
  meaning: >-
    No image of Argo CD in this namespace has a version in its tag, so the resource cannot be checked against
    one.
  remedy: Nothing is needed. For that check, use an image with a version tag.

WaveApproved:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A wave has the approvals that it needs.

WaveCannotFail:
  shown: [Warning]
  kinds: [FleetComponent]
  meaning: >-
    `maxFailures` is so high that a change goes on even if it fails on every cluster of a wave.
  remedy: >-
    Keep it below the wave's size. To pass over dead clusters, use `onUnreachable: Defer`.

WaveStarted:
  shown: [Event]
  kinds: [FleetComponent]
  meaning: A wave's clusters begin to get the revision.

WindowInvalid:
  shown: [Stalled]
  kinds: [FleetComponent]
  meaning: A cluster waits for a window that cannot be read, and such a window counts as closed.
  remedy: Fix the ChangeWindow, the sync window or the cluster's time zone that the message names.

Withdrawing:
  shown: [Reconciling]
  kinds: [XNamespace]
  meaning: Argo CD is taking a role away on other clusters.
  remedy: Wait.

WorkloadFailed:
  shown: [Stalled]
  kinds: [ArgoCDInstance]
  meaning: A Deployment of Argo CD has not become ready within its deadline.
  remedy: Fix the cause in the message, or run the `kubectl describe pod` command that it gives.

WorkloadsNotReady:
  shown: [Reconciling]
  kinds: [ArgoCDInstance]
  meaning: >-
    Workloads of Argo CD are not ready yet. The message gives the cause for each, such as an image that cannot
    be pulled or a missing Secret.
  remedy: Wait, or fix that cause.

WrongCredentials:
  shown: [Stalled, Reachable]
  kinds: [Repository]
  meaning: The server asks for credentials, or refuses those that it is given.
  remedy: Check the Secret in `spec.auth`, and what the credentials may read.
