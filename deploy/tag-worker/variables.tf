variable "name" {
  description = "The queue's name, and the start of every other name."
  type        = string
  default     = "trueup-tags"
}

variable "writable_keys" {
  description = "The only tag keys that the worker may write: `tags.writable` in trueup.yaml."
  type        = list(string)
}

variable "other_accounts" {
  description = "Further accounts to tag. Apply the `account` module in each."
  type        = list(string)
  default     = []
}

variable "runs_on" {
  description = "The AWS service that runs the worker, and so may assume its role."
  type        = string
  default     = "ecs-tasks.amazonaws.com"
}

variable "config_rules" {
  description = "Names of the AWS Config rules whose non-compliance is queued."
  type        = list(string)
  default     = ["required-tags"]
}

variable "create_table" {
  description = "False if the worker uses trueup's SQL store."
  type        = bool
  default     = true
}

variable "alarm_actions" {
  description = "What each alarm notifies, such as SNS topic ARNs."
  type        = list(string)
  default     = []
}

variable "thresholds" {
  description = "When the alarms go off. Shares are of an hour's messages, or a day's notices."
  type = object({
    oldest_message_seconds = optional(number, 3600)
    blocked_share          = optional(number, 0.5)
    quarantined_share      = optional(number, 0.1)
    reminded_share         = optional(number, 0.5)
  })
  default = {}
}
