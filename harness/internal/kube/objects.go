package kube

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"oomlab/harness/internal/owner"
	"oomlab/harness/internal/pod"
	"oomlab/harness/internal/sandbox"
)

// The labels of Jobs, pods and Secrets.
const (
	ownerLabel = "oomlab.owner"
	bootLabel  = "oomlab.boot"
	jobLabel   = "oomlab.job"
	groupLabel = "oomlab.case"
)

const (
	// lease is how far ahead a Job's deadline lies. A live harness keeps moving it.
	lease = 15 * time.Minute
	// timeToLive is how long the cluster keeps a Job that has ended.
	timeToLive = time.Minute

	homeVolume = "oomlab-home"
	taskVolume = "oomlab-task"
	// baseUser runs the workload in a base image, whose own user is most often root.
	baseUser = 65532
)

// user is who the containers of an image run as.
type user int

const (
	imageUser   user = iota // which must not be root
	unknownUser             // the image's, which may be root
	ourUser
)

// image is how to run an image.
type image struct {
	name string
	user user
	id   string // as the first node reported it
}

// plan is one Job.
type plan struct {
	task           pod.Task
	workload, load image
	request        int64 // the workload's memory
	group          int   // the same for all trials of a case
}

// awaitFiles is the first container's script. After pod.Keep it exits with the code filesLate.
var awaitFiles = fmt.Sprintf(`i=0; until [ -e %s ]; do i=$((i+1)); [ $i -le %.0f ] || exit %d; sleep 1 || exit; done`, pod.Ready, pod.Keep.Seconds(), filesLate)

const filesLate = 124

// job holds nothing of the task but its images, limits and the names of its files.
func (p plan) job(name string, options Options) *batchv1.Job {
	labels := map[string]string{ownerLabel: owner.Self(), bootLabel: bootID(), jobLabel: name, groupLabel: fmt.Sprint(p.group)}
	t := options.Template.start()
	t.Labels = merged(t.Labels, labels)
	s := &t.Spec
	s.RestartPolicy, s.ShareProcessNamespace = corev1.RestartPolicyNever, new(true)
	s.AutomountServiceAccountToken = cmp.Or(s.AutomountServiceAccountToken, new(false))
	s.EnableServiceLinks = cmp.Or(s.EnableServiceLinks, new(false))
	s.TerminationGracePeriodSeconds = cmp.Or(s.TerminationGracePeriodSeconds, new(int64(1)))
	s.SecurityContext = cmp.Or(s.SecurityContext, &corev1.PodSecurityContext{})
	s.SecurityContext.SeccompProfile = cmp.Or(s.SecurityContext.SeccompProfile, &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault})
	s.Volumes = append(s.Volumes,
		corev1.Volume{Name: homeVolume, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}},
		corev1.Volume{Name: taskVolume, VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: name}}})
	p.place(s, options.Arch())
	p.addContainers(s)
	return &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Name: name, Labels: t.Labels},
		Spec: batchv1.JobSpec{
			Template: t, BackoffLimit: new(int32(0)),
			ActiveDeadlineSeconds: new(int64(lease.Seconds())), TTLSecondsAfterFinished: new(int32(timeToLive.Seconds())),
		},
	}
}

// place spreads each case over the nodes by itself, so that the two sides of a comparison lie alike.
func (p plan) place(s *corev1.PodSpec, arch string) {
	s.NodeSelector = merged(map[string]string{corev1.LabelOSStable: "linux", corev1.LabelArchStable: arch}, s.NodeSelector)
	if len(s.TopologySpreadConstraints) == 0 {
		s.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
			MaxSkew: 1, TopologyKey: corev1.LabelHostname, WhenUnsatisfiable: corev1.ScheduleAnyway,
			LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{ownerLabel: owner.Self(), groupLabel: fmt.Sprint(p.group)}},
		}}
	}
}

func (p plan) addContainers(s *corev1.PodSpec) {
	workload, load, monitor := named(s.Containers, pod.Workload), named(s.Containers, pod.Load), named(s.Containers, pod.Monitor)
	files := named(s.InitContainers, pod.Files)

	// The monitor must be the workload's user to read its cgroup. It also runs the readiness check, and reports the image's variables.
	for _, twin := range []*corev1.Container{&monitor, &files} {
		twin.SecurityContext = cmp.Or(twin.SecurityContext, workload.SecurityContext.DeepCopy())
		twin.ImagePullPolicy = cmp.Or(twin.ImagePullPolicy, workload.ImagePullPolicy)
	}
	monitor.Env, monitor.EnvFrom = slices.Concat(workload.Env, monitor.Env), slices.Concat(workload.EnvFrom, monitor.EnvFrom)
	if len(monitor.VolumeMounts) == 0 {
		monitor.VolumeMounts = slices.Clone(workload.VolumeMounts)
	}
	monitor.VolumeMounts = append(monitor.VolumeMounts, corev1.VolumeMount{Name: taskVolume, MountPath: pod.TaskDir, ReadOnly: true})

	filesImage := p.workload
	if files.Image != "" {
		filesImage = image{name: files.Image, user: ourUser}
	}
	setUp(&files, filesImage, nil, s.SecurityContext)
	files.Command = []string{"sh", "-c", strings.ReplaceAll(awaitFiles, "$", "$$")}
	setUp(&monitor, p.workload, p.task.WorkloadPaths(), s.SecurityContext)
	setUp(&workload, p.workload, p.task.WorkloadPaths(), s.SecurityContext)
	setUp(&load, p.load, p.task.LoadPaths(), s.SecurityContext)
	reserve(&files, "50m", "128Mi")
	reserve(&monitor, "50m", "256Mi")
	reserve(&load, "250m", "1Gi")

	s.InitContainers = slices.DeleteFunc(s.InitContainers, func(c corev1.Container) bool { return c.Name == pod.Files })
	s.InitContainers = append(s.InitContainers, files)
	// A kubelet starts containers in this order, so a held entrypoint is there before the monitor looks.
	switch {
	case p.task.Spec != nil:
		p.limit(&workload)
		s.Containers = []corev1.Container{workload, monitor}
	case p.task.Holds:
		workload.Command = nil
		workload.Env = append(workload.Env, corev1.EnvVar{Name: pod.HoldVariable, Value: pod.Gate})
		reserve(&workload, "50m", "128Mi")
		s.Containers = []corev1.Container{workload, monitor}
	default:
		s.Containers = []corev1.Container{monitor}
	}
	if p.task.HasLoad() {
		s.Containers = append(s.Containers, load)
	}
}

// named is the template's container of this name, or an empty one.
func named(containers []corev1.Container, name string) corev1.Container {
	i := slices.IndexFunc(containers, func(c corev1.Container) bool { return c.Name == name })
	if i < 0 {
		return corev1.Container{Name: name}
	}
	return containers[i]
}

func setUp(c *corev1.Container, from image, paths []sandbox.Path, shared *corev1.PodSecurityContext) {
	c.Image, c.Command = from.name, []string{pod.Binary, pod.Command, c.Name}
	c.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: homeVolume, MountPath: pod.Home})
	for _, name := range outermost(paths) {
		c.VolumeMounts = append(c.VolumeMounts, corev1.VolumeMount{Name: homeVolume, MountPath: name, SubPath: path.Join(pod.CopyDir, name)})
	}

	c.SecurityContext = cmp.Or(c.SecurityContext, &corev1.SecurityContext{})
	own := c.SecurityContext
	own.AllowPrivilegeEscalation = cmp.Or(own.AllowPrivilegeEscalation, new(false))
	chosen := cmp.Or(own.RunAsUser, shared.RunAsUser)
	if chosen == nil && from.user == unknownUser || chosen != nil && *chosen == 0 {
		return // an entrypoint that starts as root may need its capabilities
	}
	own.RunAsNonRoot = cmp.Or(own.RunAsNonRoot, new(true))
	own.Capabilities = cmp.Or(own.Capabilities, &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}})
	if chosen == nil && from.user == ourUser {
		own.RunAsUser, own.RunAsGroup = new(int64(baseUser)), cmp.Or(own.RunAsGroup, shared.RunAsGroup, new(int64(baseUser)))
	}
}

// outermost names each path once, and none that lies within another.
func outermost(paths []sandbox.Path) []string {
	var names []string
	for _, p := range paths {
		within := slices.ContainsFunc(paths, func(other sandbox.Path) bool { return strings.HasPrefix(p.Name, other.Name+"/") })
		if !within && !slices.Contains(names, p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

// reserve sets what the template has not. There is no CPU limit, because that would delay the polls.
func reserve(c *corev1.Container, cpu, memory string) {
	requestUnlessSet(c, corev1.ResourceCPU, resource.MustParse(cpu))
	requestUnlessSet(c, corev1.ResourceMemory, resource.MustParse(memory))
	c.Resources.Limits = merged(corev1.ResourceList{corev1.ResourceMemory: c.Resources.Requests[corev1.ResourceMemory]}, c.Resources.Limits)
}

// requestUnlessSet lets a limit stand for a request, as the API server does.
func requestUnlessSet(c *corev1.Container, name corev1.ResourceName, amount resource.Quantity) {
	limit, limited := c.Resources.Limits[name]
	if limited {
		amount = limit
	}
	c.Resources.Requests = merged(corev1.ResourceList{name: amount}, c.Resources.Requests)
}

func (p plan) limit(c *corev1.Container) {
	box := p.task.Spec.Sandbox
	limits := corev1.ResourceList{}
	if box.MemoryCap > 0 {
		limits[corev1.ResourceMemory] = *resource.NewQuantity(box.MemoryCap, resource.BinarySI)
	}
	if box.CPUs > 0 {
		limits[corev1.ResourceCPU] = *resource.NewMilliQuantity(int64(math.Ceil(box.CPUs*1000)), resource.DecimalSI)
		delete(c.Resources.Requests, corev1.ResourceCPU)
	}
	c.Resources.Limits = merged(c.Resources.Limits, limits)
	c.Resources.Requests = merged(c.Resources.Requests, corev1.ResourceList{corev1.ResourceMemory: *resource.NewQuantity(p.request, resource.BinarySI)})
	// Without a request, a busy node could starve the workload until it looks stalled.
	requestUnlessSet(c, corev1.ResourceCPU, resource.MustParse("250m"))
}

// merged is a new map, in which the second one's values win.
func merged[M ~map[K]V, K comparable, V any](first, second M) M {
	both := M{}
	maps.Copy(both, first)
	maps.Copy(both, second)
	return both
}

// secretOf holds a task. The cluster removes it with its Job.
func secretOf(job *batchv1.Job, task []byte) *corev1.Secret {
	return &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{
			Name: job.Name, Labels: job.Labels,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: job.Name, UID: job.UID}},
		},
		Immutable: new(true), Data: map[string][]byte{pod.TaskFile: task},
	}
}
