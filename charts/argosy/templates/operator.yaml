{{ include "argosy.generated" (list . "operator") }}
---
{{ include "argosy.deployment" . }}
